add_test_program(durability_tests
  SOURCES data_folder_test.cpp kill_test.cpp
  LIBRARIES hitscan_client server_process)
