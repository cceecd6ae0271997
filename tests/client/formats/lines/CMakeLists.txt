add_test_program(line_work_tests
  SOURCES line_work_test.cpp records_test.cpp wkt_test.cpp
  LIBRARIES hitscan_commands test_process)
