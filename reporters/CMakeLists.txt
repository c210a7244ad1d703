ikbench_layer(reporters
  SOURCES annotations.cpp bencher.cpp changes.cpp console.cpp console_cases.cpp
          console_comparisons.cpp csv.cpp gbench.cpp json_report.cpp junit.cpp layout.cpp
          markdown.cpp progress.cpp prometheus.cpp reporters.cpp summary.cpp
  USES core)
