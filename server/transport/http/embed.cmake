# Writes OUTPUT, a source file that defines viewer_files() as FILES, which are under FOLDER.
set(rows "")
foreach(file IN LISTS FILES)
  cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${FOLDER} OUTPUT_VARIABLE name)
  file(READ ${file} digits HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${digits}")
  string(APPEND rows "      {\"/viewer/${name}\", \"${bytes}\"sv},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"transport/http/viewer_files.h\"

std::span<const hitscan::http::ViewerFile> hitscan::http::viewer_files() {
  using namespace std::string_view_literals;
  static constexpr ViewerFile files[] = {
${rows}  };
  return files;
}
")
