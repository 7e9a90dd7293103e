#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace onnxkit {

namespace detail {
class Group;
class Ownership;
}  // namespace detail

/// The base of everything that a Ref can hold.
///
/// Graphs, nodes and values point at each other in both directions, which a count on each object
/// could never free. So they are counted in *groups*: linking two objects joins their groups, edges
/// inside a group are plain pointers, and a Ref to any member keeps the whole group alive. An
/// attribute that holds graphs is a member too. Everything else (Model, Function, Tensor, Type,
/// Shape, other attributes) has an ordinary count.
///
/// A plain pointer or reference to a member stays valid while anything holds its group, unless the
/// member is erased. A Ref also *pins* its object, so that erasing only unlinks it.
///
/// One group may be used by one thread at a time. Constness is shallow: a const object still hands
/// out mutable neighbours.
class Object {
 public:
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

 protected:
  Object() noexcept;
  virtual ~Object();

 private:
  template <typename T>
  friend class Ref;
  friend class detail::Ownership;

  void retain() const noexcept;
  void release() const noexcept;

  mutable std::atomic<uint32_t> count_ = 0;
  uint32_t slot_ = 0;  // Its position among the group's members.
  detail::Group* group_ = nullptr;
  void* wrapper_ = nullptr;  // Its counterpart in a language binding.
};

/// A counted handle. It can be made from a plain pointer at any time.
template <typename T>
class Ref {
 public:
  Ref() noexcept = default;
  Ref(std::nullptr_t) noexcept {}
  Ref(T* object) noexcept : object_(object) {
    if (object_) object_->retain();
  }
  Ref(const Ref& other) noexcept : Ref(other.object_) {}
  Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  template <typename U>
    requires std::is_convertible_v<U*, T*>
  Ref(const Ref<U>& other) noexcept : Ref(other.get()) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_) object_->release();
  }

  T* get() const noexcept { return object_; }
  T* operator->() const noexcept { return object_; }
  T& operator*() const noexcept { return *object_; }
  explicit operator bool() const noexcept { return object_ != nullptr; }

  friend bool operator==(const Ref&, const Ref&) noexcept = default;

 private:
  T* object_ = nullptr;
};

/// How many objects exist in this process, for leak checks in tests.
int64_t live_object_count() noexcept;

}  // namespace onnxkit
