#pragma once

#include <atomic>
#include <cstddef>
#include <span>
#include <vector>

#include "onnxkit/support/object.h"

namespace onnxkit::detail {

/// Objects that are linked to each other, and so live and die together. See Object.
class Group {
  friend class Ownership;

  std::vector<Object*> members_;
  std::atomic<size_t> handles_ = 0;
  void* host_ = nullptr;
};

/// What a garbage-collected language needs to be told.
///
/// A *host* is the foreign object that decides when something native dies: for an object with an
/// ordinary count, its wrapper; for a group, one hidden object that owns the members' wrappers.
/// Each Ref is mirrored as one reference to the host, so the collector can account for them all.
struct HostHooks {
  void (*retain)(void* host, size_t count) noexcept;
  void (*release)(void* host, size_t count) noexcept;
  /// The host's group was merged into `group`, which had no host.
  void (*moved)(void* host, Group& group) noexcept;
  /// The group of `from` was merged into that of `into`, which takes over its wrappers.
  void (*absorbed)(void* into, void* from) noexcept;
};

/// The private side of Object, for the IR and for language bindings.
class Ownership {
 public:
  static Group* group(const Object& object) noexcept { return object.group_; }
  static std::span<Object* const> members(const Group& group) noexcept { return group.members_; }

  /// A member's position in members(). Erasing and merging change it.
  static size_t slot(const Object& member) noexcept { return member.slot_; }

  /// Makes a new object a member of `group`, or of a new group if that is null, in which case the
  /// caller must take a Ref at once. Deletes the object if it throws.
  static void join(Object& object, Group* group);

  /// Puts two members in one group, in time linear in the smaller.
  static void link(const Object& a, const Object& b) {
    if (a.group_ != b.group_) merge(*a.group_, *b.group_);
  }

  /// A hold from inside the group: it pins a member without keeping the group alive. On an object
  /// outside any group it is an ordinary count.
  static void pin(const Object& object) noexcept;
  static void unpin(const Object& object) noexcept;

  /// The number of Refs and pins.
  static size_t count(const Object& object) noexcept { return object.count_; }
  static bool is_pinned(const Object& member) noexcept {
    return member.count_ > 0 || member.wrapper_ != nullptr;
  }

  /// Deletes a member that is not pinned and that nothing points at.
  static void free(Object& member) noexcept;

  static void set_hooks(const HostHooks& hooks) noexcept;
  static void* wrapper(const Object& object) noexcept { return object.wrapper_; }
  static void* host(const Group& group) noexcept { return group.host_; }
  static size_t handles(const Group& group) noexcept { return group.handles_; }

  /// Pins a member for the rest of its group's life; for any other object, makes `wrapper` its
  /// host.
  static void set_wrapper(Object& object, void* wrapper) noexcept;
  static void set_host(Group& group, void* host) noexcept;

  /// The host has died, so no Ref is left.
  static void destroy(Object& object) noexcept;
  static void destroy(Group& group) noexcept;

 private:
  friend class onnxkit::Object;

  static void retain(Group& group) noexcept;
  static void release(Group& group) noexcept;
  static void merge(Group& a, Group& b);
};

}  // namespace onnxkit::detail
