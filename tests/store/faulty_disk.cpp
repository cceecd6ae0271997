#include "tests/store/faulty_disk.h"

#include <sqlite3.h>

#include <cerrno>
#include <map>

namespace hitscan::test {
namespace {

/// A file's methods, of which two are replaced.
struct Methods : sqlite3_io_methods {
  const sqlite3_io_methods* real;
};

FaultyDisk* disk = nullptr;
sqlite3_vfs* real_vfs = nullptr;
sqlite3_vfs faulty_vfs;
std::map<const sqlite3_io_methods*, Methods> methods_by_real;

const sqlite3_io_methods& real_methods(const sqlite3_file* file) {
  return *static_cast<const Methods*>(file->pMethods)->real;
}

bool fails(FaultyDisk::Operation operation) {
  const int error = disk->fault ? disk->fault(operation) : 0;
  if (error != 0) errno = error;
  return error != 0;
}

int write_file(sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset) {
  if (!fails(FaultyDisk::Operation::write)) {
    return real_methods(file).xWrite(file, bytes, size, offset);
  }
  return errno == ENOSPC ? SQLITE_FULL : SQLITE_IOERR_WRITE;
}

int sync_file(sqlite3_file* file, int flags) {
  if (fails(FaultyDisk::Operation::sync)) return SQLITE_IOERR_FSYNC;
  return real_methods(file).xSync(file, flags);
}

int open_file(sqlite3_vfs* /*vfs*/, const char* name, sqlite3_file* file, int flags, int* granted) {
  const int code = real_vfs->xOpen(real_vfs, name, file, flags, granted);
  if (code != SQLITE_OK) return code;
  Methods methods{*file->pMethods, file->pMethods};
  methods.xWrite = write_file;
  methods.xSync = sync_file;
  file->pMethods = &methods_by_real.try_emplace(methods.real, methods).first->second;
  return SQLITE_OK;
}

}  // namespace

FaultyDisk::FaultyDisk() {
  disk = this;
  real_vfs = sqlite3_vfs_find(nullptr);
  faulty_vfs = *real_vfs;
  faulty_vfs.zName = "faulty";
  faulty_vfs.xOpen = open_file;
  sqlite3_vfs_register(&faulty_vfs, /*makeDflt=*/1);
}

FaultyDisk::~FaultyDisk() {
  sqlite3_vfs_unregister(&faulty_vfs);
  sqlite3_vfs_register(real_vfs, /*makeDflt=*/1);
  disk = nullptr;
}

}  // namespace hitscan::test
