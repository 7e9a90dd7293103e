// Preloaded into the program, this numbers its calls on files, and makes one of them go wrong.
//
//   FAULT_LOG=path    Appends the name of each call to this file.
//   FAULT_STEP=n      The call to act at, from 0, with one of:
//     FAULT_ERRNO=e     The call fails.
//     FAULT_SIGNAL=s    The process gets this signal just before the call.
//     FAULT_FULL=1      The disk takes half of this write, and nothing from then on.
//   FAULT_NAMED=1     The file system has no unnamed files, as NFS has none.
//   FAULT_LOCKED=s    The process gets this signal when it first finds the folder locked.

#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static _Atomic int steps;
static bool is_full;

static int setting(const char* name) {
  const char* text = getenv(name);
  return text ? atoi(text) : 0;
}

static void record(const char* call) {
  const char* path = getenv("FAULT_LOG");
  if (!path) return;
  const int log = REAL(open)(path, O_WRONLY | O_APPEND | O_CREAT, 0600);
  dprintf(log, "%s\n", call);
  REAL(close)(log);
}

// Takes a step. If it is to fail, this sets errno.
static bool fails(const char* call, bool takes_space) {
  record(call);
  if (takes_space && is_full) {
    errno = ENOSPC;
    return true;
  }
  if (!getenv("FAULT_STEP") || steps++ != setting("FAULT_STEP")) return false;
  if (setting("FAULT_SIGNAL")) raise(setting("FAULT_SIGNAL"));
  is_full = setting("FAULT_FULL");
  errno = is_full ? ENOSPC : setting("FAULT_ERRNO");
  return errno != 0;
}

// How much of a write goes through, or -1.
static ssize_t accepted(const char* call, size_t size) {
  const bool was_full = is_full;
  if (!fails(call, true)) return (ssize_t)size;
  return is_full && !was_full && size > 1 ? (ssize_t)(size / 2) : -1;
}

#define WRAP(type, name, call, takes_space, parameters, arguments) \
  type name parameters { return fails(call, takes_space) ? -1 : REAL(name) arguments; }

// clang-format off
WRAP(int, rename, "rename", true, (const char* from, const char* to), (from, to))
WRAP(int, linkat, "link", true, (int a, const char* from, int b, const char* to, int flags),
     (a, from, b, to, flags))
WRAP(int, fallocate64, "reserve", true, (int file, int mode, off64_t at, off64_t size),
     (file, mode, at, size))
WRAP(int, unlink, "remove", false, (const char* path), (path))
WRAP(int, remove, "remove", false, (const char* path), (path))
WRAP(int, fchmod, "chmod", false, (int file, mode_t mode), (file, mode))
WRAP(ssize_t, pread64, "read", false, (int file, void* to, size_t size, off64_t at),
     (file, to, size, at))
WRAP(int, access, "stat", false, (const char* path, int mode), (path, mode))
WRAP(int, stat64, "stat", false, (const char* path, struct stat64* to), (path, to))
WRAP(int, lstat64, "stat", false, (const char* path, struct stat64* to), (path, to))
WRAP(int, fstat64, "stat", false, (int file, struct stat64* to), (file, to))
// clang-format on

int open64(const char* path, int flags, ...) {
  const bool is_unnamed = (flags & O_TMPFILE) == O_TMPFILE;
  const bool creates = is_unnamed || (flags & O_CREAT);
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = creates ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  if (is_unnamed && setting("FAULT_NAMED")) {
    errno = EOPNOTSUPP;
    return -1;
  }
  return fails(creates ? "create" : "open", creates) ? -1 : REAL(open64)(path, flags, mode);
}

ssize_t write(int file, const void* bytes, size_t size) {
  const ssize_t count = file > STDERR_FILENO ? accepted("write", size) : (ssize_t)size;
  return count < 0 ? -1 : REAL(write)(file, bytes, (size_t)count);
}

ssize_t copy_file_range(int from, off64_t* at, int to, off64_t* to_at, size_t size,
                        unsigned flags) {
  const ssize_t count = accepted("copy", size);
  return count < 0 ? -1 : REAL(copy_file_range)(from, at, to, to_at, (size_t)count, flags);
}

// No test cuts the power, so none has to wait for the disk.
int fsync(int file) {
  (void)file;
  return fails("sync", true) ? -1 : 0;
}

// As on Linux, the descriptor is gone even if this fails.
int close(int file) {
  const int result = REAL(close)(file);
  return fails("close", false) ? -1 : result;
}

int flock(int file, int operation) {
  static bool has_waited;
  if (fails("lock", false)) return -1;
  if (REAL(flock)(file, operation) == 0) return 0;
  const int code = errno;
  if (!has_waited && setting("FAULT_LOCKED")) raise(setting("FAULT_LOCKED"));
  has_waited = true;
  errno = code;
  return -1;
}

// The step comes after the call, when the file is mapped and not yet read.
void* mmap64(void* at, size_t size, int protection, int flags, int file, off64_t offset) {
  void* address = REAL(mmap64)(at, size, protection, flags, file, offset);
  return file >= 0 && fails("map", false) ? MAP_FAILED : address;
}
