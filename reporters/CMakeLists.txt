ikbench_layer(reporters
  SOURCES console.cpp console_cases.cpp json_report.cpp layout.cpp progress.cpp reporters.cpp
  USES core)
