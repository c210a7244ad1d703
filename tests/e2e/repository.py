"""A git repository in a driver's folder."""

import subprocess

import consumers


class Repository:
    def __init__(self, driver, name="project"):
        # Under a git hook, these would name the developer's own repository.
        driver.env = {key: value for key, value in driver.env.items() if not key.startswith("GIT_")}
        driver.env["GIT_CONFIG_GLOBAL"] = "/dev/null"
        driver.env["XDG_CACHE_HOME"] = str(driver.folder / "cache")
        self.driver = driver
        self.folder = driver.folder / name
        self.folder.mkdir()
        self.git("init", "--quiet")

    def git(self, *words):
        git = [consumers.program("git"), "-c", "user.name=A", "-c", "user.email=a@a.test"]
        return subprocess.check_output(
            [*git, *words], cwd=self.folder, env=self.driver.env, text=True
        ).strip()

    def write(self, files):
        for name, content in files.items():
            self.driver.write(self.folder / name, content).chmod(0o755)

    def commit(self, files):
        self.write(files)
        self.git("add", ".")
        self.git("commit", "--allow-empty", "--message=change")
        return self.git("rev-parse", "HEAD")
