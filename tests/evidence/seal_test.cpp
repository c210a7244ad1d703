#include <cmath>

#include "harness/base/digest.h"
#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/evidence/store.h"
#include "tests/evidence/sandbox.h"

namespace ikbench::evidence {
namespace {

using namespace std::chrono_literals;

class Sealing : public Sandbox {
 protected:
  Store::Sealed seal() const {
    return Store(scratch, {"1.2.3", {"run", "a b"}}, Redactor()).seal(draft);
  }
  Json record() const { return seal().record; }

  std::string refusal() const {
    try {
      seal();
    } catch (const std::invalid_argument& error) {
      return error.what();
    }
    return "accepted";
  }

  Draft draft{.kind = "benchmark", .claim_class = "observed"};
};

Json nested_maps(int levels) {
  Json value = Json::object();
  for (int i = 1; i < levels; ++i) value = Json{{"in", value}};
  return value;
}

TEST_F(Sealing, PutsTheSchemaAndTheHashOfTheRestFirst) {
  Json sealed = record();
  const JsonMembers members = take_members(Json(sealed));
  EXPECT_EQ(members[0], JsonMembers::value_type("schema", "inferencekit.evidence.v2"));

  sealed.erase("evidence_id");
  EXPECT_EQ(members[1],
            JsonMembers::value_type("evidence_id", "ev_" + sha256_of(canonical_json(sealed))));
}

TEST_F(Sealing, StatesItsMakerInUtcWithTheArgumentsAsADigest) {
  set("TZ", "JST-9");
  draft.started = std::chrono::sys_days{2026y / 10 / 28} + 20h + 43min + 7999us;
  draft.ended = draft.started + 4h;
  EXPECT_EQ(lookup(record(), "provenance"),
            Json({{"tool", "ikbench"},
                  {"tool_version", "1.2.3"},
                  {"argv_digest", "sha256:" + sha256_of(R"(["run","a b"])")},
                  {"started", "2026-10-28T20:43:00.007Z"},
                  {"ended", "2026-10-29T00:43:00.007Z"}}));
}

TEST_F(Sealing, CompletesTheIdentity) {
  draft.identity =
      parse_json(R"({"gpu": {"count": 2}, "workload": {"mode": null, "concurrency": [1, 8]}})");
  EXPECT_EQ(indented_json(lookup(record(), "identity")), indented_json(parse_json(R"({
    "gpu": {"name": null, "count": 2, "driver": null, "cuda": null, "clocks": null},
    "engine": {"name": null, "version": null, "commit": null, "flags": {}},
    "model": {"id": null, "revision": null, "dtype": null, "quant": null},
    "workload": {"prompt_len": null, "gen_len": null, "batch": null, "seed": null,
                 "concurrency": [1, 8]}})")));
}

TEST_F(Sealing, RefusesWhatTheFormatDoesNotAllow) {
  const Draft good = draft;
  draft.identity = parse_json(R"({"gpu": {"uuid": "x"}})");
  EXPECT_EQ(refusal(), "a record's identity.gpu.uuid is an unknown key");
  draft = good;
  draft.kind = "guess";
  EXPECT_EQ(refusal(), "'guess' is not a kind of record");
  draft = good;
  draft.claim_class = "hoped";
  EXPECT_EQ(refusal(), "'hoped' is not a claim class");
  draft = good;
  draft.data = Json::array();
  EXPECT_EQ(refusal(), "a record's data must be a map");
}

TEST_F(Sealing, WritesWhatIsNotKnownAsNull) {
  draft.metrics = {{"time", 0.5, "s", "median", 4, true, 0.25, std::nullopt},
                   {"rate", std::nan(""), "1/s", "mean"}};
  EXPECT_EQ(lookup(record(), "metrics"), parse_json(R"([
    {"name": "time", "value": 0.5, "unit": "s", "stat": "median", "n": 4, "ci95": [0.25, null]},
    {"name": "rate", "value": null, "unit": "1/s", "stat": "mean", "ci95": null}])"));
}

TEST_F(Sealing, SortsWhatIsMissingAndListsEachLimitationOnce) {
  EXPECT_EQ(lookup(record(), "coverage"), parse_json(R"({"complete": true, "missing": []})"));
  draft.missing = {"b", "a", "b"};
  draft.limitations = {"z", "token=one", "z", "token=two"};
  EXPECT_EQ(lookup(record(), "coverage"),
            parse_json(R"({"complete": false, "missing": ["a", "b"]})"));
  EXPECT_EQ(lookup(record(), "limitations"), parse_json(R"(["z", "token=[redacted]"])"));
}

TEST_F(Sealing, CutsTheSummaryByCharactersAfterRedactingIt) {
  set("HF_TOKEN", "hf_12345678");
  for (int i = 0; i < 594; ++i) draft.summary += "µ";
  draft.summary += "hf_12345678";
  const std::string summary = as_text(record(), "summary");
  EXPECT_EQ(count_characters(summary), 600);
  EXPECT_TRUE(summary.ends_with("µ${env…"));
}

TEST_F(Sealing, GivesTheRecordThatReadingItBackGives) {
  draft.data = Json{{"reals", Json::array({0.1, HUGE_VAL, std::nan("")})},
                    {"seed", UINT64_MAX},
                    {"k\xfe", "caf\xe9"},
                    {"k\ufffd (2)", 1},
                    {"k\xff", 2}};
  const Store::Sealed sealed = seal();
  EXPECT_EQ(parse_json(sealed.json), sealed.record);
  EXPECT_EQ(lookup(sealed.record, "data", "k\ufffd"), "caf\ufffd");
  EXPECT_EQ(lookup(sealed.record, "data", "k\ufffd (3)"), 2);
}

TEST_F(Sealing, LeavesASecretNowhere) {
  const std::string secret = "hf_12345678";
  set("HF_TOKEN", secret);
  draft.summary = secret;
  draft.identity = Json{{"model", Json{{"id", secret}}}};
  draft.metrics = {{secret, 1, secret, secret}};
  draft.artifacts = {{secret, secret, secret}};
  draft.missing = draft.limitations = {secret};
  draft.data = Json{{secret, secret}};
  const Store::Sealed sealed = seal();
  EXPECT_EQ(sealed.json.find(secret), std::string::npos) << sealed.json;
  EXPECT_EQ(sealed.artifacts.at(0).content, "${env.HF_TOKEN}");
  EXPECT_EQ(lookup(as_list(sealed.record, "artifacts").at(0), "sha256"),
            sha256_of("${env.HF_TOKEN}"));
}

TEST_F(Sealing, KeepsTheFormatsOwnWordsWhenASecretEqualsOne) {
  set("DB_PASSWORD", "benchmark");
  set("AUTH_MODE", "observed");
  EXPECT_EQ(lookup(record(), "kind"), "benchmark");
  EXPECT_EQ(lookup(record(), "claim_class"), "observed");
}

TEST_F(Sealing, RefusesAnArtifactWithoutAFileNameOfItsOwn) {
  for (const std::string& name :
       std::vector<std::string>{"", ".", "..", "../x", "/x", "a\nb", "\xff", "evidence.json", "log",
                                std::string("a\0b", 3), std::string(256, 'n')}) {
    draft.artifacts = {{.name = "log"}, {.name = name}};
    EXPECT_TRUE(refusal().starts_with("an artifact needs a file name")) << name;
  }
}

TEST_F(Sealing, AllowsAsManyLevelsAsCanBeRead) {
  draft.data = nested_maps(127);
  EXPECT_EQ(lookup(parse_json(seal().json), "data"), draft.data);
  draft.data = nested_maps(128);
  EXPECT_EQ(refusal(), "a record may have at most 128 levels");
}

TEST_F(Sealing, RefusesARecordPast64MiB) {
  // Each is written as six bytes.
  draft.data["log"] = std::string(kLargestRecord / 6, '\1');
  EXPECT_TRUE(refusal().ends_with("is past the limit of 64 MiB"));
}

}  // namespace
}  // namespace ikbench::evidence
