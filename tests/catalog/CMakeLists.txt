add_test_program(catalog_tests
  SOURCES catalog_test.cpp commit_queue_test.cpp process_resources_test.cpp replica_test.cpp
  LIBRARIES hitscan_replica store_fixtures)
