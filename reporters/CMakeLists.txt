ikbench_layer(reporters
  SOURCES annotations.cpp bencher.cpp causes.cpp changes.cpp console.cpp console_cases.cpp
          console_comparisons.cpp console_nodes.cpp csv.cpp gbench.cpp html/case_charts.cpp
          html/chart.cpp html/comparisons.cpp html/fleet.cpp html/history_page.cpp html/markup.cpp
          html/page.cpp html/run_page.cpp html/scale.cpp json_report.cpp junit.cpp
          known_causes.cpp layout.cpp markdown.cpp nodes.cpp progress.cpp prometheus.cpp
          reporters.cpp summary.cpp trends.cpp
  USES core)
