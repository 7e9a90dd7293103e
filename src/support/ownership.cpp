#include "support/ownership.h"

#include <algorithm>
#include <memory>

namespace onnxkit {
namespace {

std::atomic<int64_t> live_objects = 0;
detail::HostHooks host_hooks{};

}  // namespace

int64_t live_object_count() noexcept { return live_objects; }

Object::Object() noexcept { live_objects.fetch_add(1, std::memory_order_relaxed); }

Object::~Object() { live_objects.fetch_sub(1, std::memory_order_relaxed); }

void Object::retain() const noexcept {
  detail::Ownership::pin(*this);
  if (group_) detail::Ownership::retain(*group_);
}

void Object::release() const noexcept {
  detail::Group* group = group_;
  detail::Ownership::unpin(*this);
  if (group) detail::Ownership::release(*group);
}

namespace detail {

void Ownership::pin(const Object& object) noexcept {
  object.count_.fetch_add(1, std::memory_order_relaxed);
  if (!object.group_ && object.wrapper_) host_hooks.retain(object.wrapper_, 1);
}

void Ownership::unpin(const Object& object) noexcept {
  // Read first: once the count is down, another thread may delete the object.
  const bool grouped = object.group_ != nullptr;
  void* wrapper = object.wrapper_;
  const bool last = object.count_.fetch_sub(1, std::memory_order_acq_rel) == 1;
  if (grouped) return;
  if (wrapper) {
    host_hooks.release(wrapper, 1);
  } else if (last) {
    delete &object;
  }
}

void Ownership::retain(Group& group) noexcept {
  group.handles_.fetch_add(1, std::memory_order_relaxed);
  if (group.host_) host_hooks.retain(group.host_, 1);
}

void Ownership::release(Group& group) noexcept {
  void* host = group.host_;
  const bool last = group.handles_.fetch_sub(1, std::memory_order_acq_rel) == 1;
  if (host) {
    host_hooks.release(host, 1);
  } else if (last) {
    destroy(group);
  }
}

void Ownership::join(Object& object, Group* group) {
  Group* created = nullptr;
  try {
    if (!group) group = created = new Group;
    group->members_.push_back(&object);
  } catch (...) {
    delete created;
    delete &object;
    throw;
  }
  object.group_ = group;
  object.slot_ = static_cast<uint32_t>(group->members_.size() - 1);
}

void Ownership::merge(Group& a, Group& b) {
  const bool a_is_larger = a.members_.size() >= b.members_.size();
  Group& into = a_is_larger ? a : b;
  Group& from = a_is_larger ? b : a;

  auto slot = static_cast<uint32_t>(into.members_.size());
  into.members_.insert(into.members_.end(), from.members_.begin(), from.members_.end());
  for (Object* member : from.members_) {
    member->group_ = &into;
    member->slot_ = slot++;
  }

  const size_t moved_handles = from.handles_;
  const size_t kept_handles = into.handles_.fetch_add(moved_handles);
  void* moved_host = from.host_;
  delete &from;

  if (into.host_) {
    host_hooks.retain(into.host_, moved_handles);
    if (moved_host) {
      host_hooks.release(moved_host, moved_handles);  // Its wrappers still hold it.
      host_hooks.absorbed(into.host_, moved_host);
    }
  } else if (moved_host) {
    into.host_ = moved_host;
    host_hooks.moved(moved_host, into);
    host_hooks.retain(moved_host, kept_handles);
  }
}

void Ownership::free(Object& member) noexcept {
  std::vector<Object*>& members = member.group_->members_;
  Object* last = members.back();
  last->slot_ = member.slot_;
  members[member.slot_] = last;
  members.pop_back();
  delete &member;
}

void Ownership::set_hooks(const HostHooks& hooks) noexcept { host_hooks = hooks; }

void Ownership::set_wrapper(Object& object, void* wrapper) noexcept {
  object.wrapper_ = wrapper;
  if (!object.group_) host_hooks.retain(wrapper, object.count_);
}

void Ownership::set_host(Group& group, void* host) noexcept {
  group.host_ = host;
  host_hooks.retain(host, group.handles_);
}

void Ownership::destroy(Object& object) noexcept { delete &object; }

void Ownership::destroy(Group& group) noexcept {
  // No destructor follows an edge, so any order will do. A member that another one still pins
  // leaves the group instead, and goes with its last pin.
  for (Object* member : group.members_) {
    if (member->count_.load(std::memory_order_relaxed) > 0) {
      member->group_ = nullptr;
      member->wrapper_ = nullptr;
    } else {
      delete member;
    }
  }
  delete &group;
}

}  // namespace detail
}  // namespace onnxkit
