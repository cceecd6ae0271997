target_sources(hitscan_formats PRIVATE
  crs.cpp csv.cpp csv_layout.cpp csv_rows.cpp geojson.cpp gis_files.cpp line_work.cpp ogr2ogr.cpp
  wkt.cpp)
