cutune_test(html SOURCES html_test.cpp USES cutune_report)
