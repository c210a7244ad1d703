ikbench_layer(doctor
  SOURCES device_probes.cpp devices.cpp examination.cpp findings.cpp library_probe.cpp owners.cpp
          platform_probe.cpp probes.cpp python_packages.cpp text_report.cpp vendor_tools.cpp
  USES base os platform reporters runner types
  LINKS Threads::Threads)
