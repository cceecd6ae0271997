#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>

namespace hitscan {

/// For large arrays that are read at random. With pages of 4 KiB, nearly every such read also
/// misses the TLB. New elements are left unset, to be filled in parallel.
template <class Value>
struct HugePageAllocator {
  using value_type = Value;

  HugePageAllocator() = default;
  template <class Other>
  explicit HugePageAllocator(const HugePageAllocator<Other>& /*other*/) {}

  [[nodiscard]] Value* allocate(std::size_t count) {
    if (!is_large(count)) return std::allocator<Value>().allocate(count);
    void* const memory = mmap(nullptr, count * sizeof(Value), PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    madvise(memory, count * sizeof(Value), MADV_HUGEPAGE);
    return static_cast<Value*>(memory);
  }

  void deallocate(Value* values, std::size_t count) {
    if (!is_large(count)) return std::allocator<Value>().deallocate(values, count);
    munmap(static_cast<void*>(values), count * sizeof(Value));
  }

  /// Touches no page, so room that is never written is never resident.
  template <class Element>
  void construct(Element* /*element*/) {
    static_assert(std::is_trivially_copyable_v<Element>);
  }

  friend bool operator==(HugePageAllocator, HugePageAllocator) = default;

 private:
  static bool is_large(std::size_t count) { return count * sizeof(Value) >= std::size_t{4} << 20; }
};

}  // namespace hitscan
