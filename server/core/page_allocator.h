#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>

namespace hitscan {

/// For large arrays. New elements are left unset, to be filled in parallel or never, and only the
/// pages that are written become resident. `Advice::value` is for `madvise`.
template <class Value, class Advice = std::integral_constant<int, MADV_NORMAL>>
struct PageAllocator {
  using value_type = Value;

  PageAllocator() = default;
  template <class Other>
  explicit PageAllocator(const PageAllocator<Other, Advice>& /*other*/) {}

  [[nodiscard]] Value* allocate(std::size_t count) {
    if (!is_large(count)) return std::allocator<Value>().allocate(count);
    void* const memory = mmap(nullptr, count * sizeof(Value), PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    madvise(memory, count * sizeof(Value), Advice::value);
    return static_cast<Value*>(memory);
  }

  void deallocate(Value* values, std::size_t count) {
    if (!is_large(count)) return std::allocator<Value>().deallocate(values, count);
    munmap(static_cast<void*>(values), count * sizeof(Value));
  }

  template <class Element>
  void construct(Element* /*element*/) {
    static_assert(std::is_trivially_copyable_v<Element>);
  }

  friend bool operator==(PageAllocator, PageAllocator) = default;

 private:
  static bool is_large(std::size_t count) { return count * sizeof(Value) >= std::size_t{4} << 20; }
};

/// For those that are read at random. With pages of 4 KiB, nearly every such read also misses the
/// TLB.
template <class Value>
using HugePageAllocator = PageAllocator<Value, std::integral_constant<int, MADV_HUGEPAGE>>;

}  // namespace hitscan
