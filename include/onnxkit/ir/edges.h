#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>

// The views through which a node's inputs and a value's uses are read. An edit to the edges that a
// view covers invalidates it: copy it to a vector first.

namespace onnxkit {

class Node;
class Value;

/// One place where a value is read: input number `index` of `node`.
struct Use {
  Node* node;
  size_t index;
  bool operator==(const Use&) const = default;
};

namespace detail {

/// An input of a node, which is also a link in its value's list of uses.
struct InputSlot {
  Value* value = nullptr;
  Node* node = nullptr;
  InputSlot* next = nullptr;
  InputSlot* previous = nullptr;  // The first use points back at the last.
};

/// A list of pointers that needs no allocation for just one.
template <typename T>
class PointerList {
 public:
  PointerList() = default;
  PointerList(const PointerList&) = delete;
  PointerList& operator=(const PointerList&) = delete;
  ~PointerList() {
    if (capacity_ > 1) delete[] many_;
  }

  std::span<T*> items() noexcept { return {capacity_ > 1 ? many_ : &one_, size_}; }
  std::span<T* const> items() const noexcept { return {capacity_ > 1 ? many_ : &one_, size_}; }

  void reserve(size_t wanted) {
    if (wanted <= capacity_) return;
    const size_t capacity = wanted > 2 * size_t{capacity_} ? wanted : 2 * size_t{capacity_};
    T** grown = new T*[capacity];
    for (size_t i = 0; i < size_; ++i) grown[i] = items()[i];
    if (capacity_ > 1) delete[] many_;
    many_ = grown;
    capacity_ = static_cast<uint32_t>(capacity);
  }
  void push_back(T* item) {
    reserve(size_t{size_} + 1);
    ++size_;
    items().back() = item;
  }
  void erase(size_t index) noexcept {
    for (size_t i = index + 1; i < size_; ++i) items()[i - 1] = items()[i];
    --size_;
  }

 private:
  union {
    T* one_ = nullptr;
    T** many_;
  };
  uint32_t size_ = 0;
  uint32_t capacity_ = 1;
};

}  // namespace detail

/// A node's inputs. An omitted optional input is null.
class InputRange {
 public:
  class Iterator {
   public:
    using iterator_category = std::forward_iterator_tag;
    using value_type = Value*;
    using difference_type = std::ptrdiff_t;
    using pointer = Value* const*;
    using reference = Value* const&;

    Iterator() = default;
    explicit Iterator(const detail::InputSlot* slot) noexcept : slot_(slot) {}
    reference operator*() const noexcept { return slot_->value; }
    Iterator& operator++() noexcept {
      ++slot_;
      return *this;
    }
    Iterator operator++(int) noexcept { return Iterator(slot_++); }
    bool operator==(const Iterator&) const = default;

   private:
    const detail::InputSlot* slot_ = nullptr;
  };

  explicit InputRange(std::span<const detail::InputSlot> slots) noexcept : slots_(slots) {}
  Iterator begin() const noexcept { return Iterator(slots_.data()); }
  Iterator end() const noexcept { return Iterator(slots_.data() + slots_.size()); }
  size_t size() const noexcept { return slots_.size(); }
  bool empty() const noexcept { return slots_.empty(); }
  Value* operator[](size_t index) const noexcept { return slots_[index].value; }

 private:
  std::span<const detail::InputSlot> slots_;
};

/// A value's uses, oldest first.
class UseRange {
 public:
  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = Use;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = Use;

    Iterator() = default;
    explicit Iterator(const detail::InputSlot* slot) noexcept : slot_(slot) {}
    Use operator*() const noexcept;
    Iterator& operator++() noexcept {
      slot_ = slot_->next;
      return *this;
    }
    Iterator operator++(int) noexcept {
      const Iterator old = *this;
      ++*this;
      return old;
    }
    bool operator==(const Iterator&) const = default;

   private:
    const detail::InputSlot* slot_ = nullptr;
  };

  explicit UseRange(const detail::InputSlot* first) noexcept : first_(first) {}
  Iterator begin() const noexcept { return Iterator(first_); }
  static Iterator end() noexcept { return {}; }
  bool empty() const noexcept { return first_ == nullptr; }

 private:
  const detail::InputSlot* first_;
};

}  // namespace onnxkit
