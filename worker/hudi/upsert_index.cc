#include "worker/hudi/upsert_index.h"

#include <arrow/array.h>
#include <arrow/record_batch.h>

#include <algorithm>
#include <bit>

#include "core/retry.h"
#include "worker/hash/hudi.h"
#include "worker/hudi/base_file_reader.h"

namespace millrace::hudi {
namespace {

uint64_t FilterBits(uint64_t hash) { return 1UL << (hash >> 58) | 1UL << (hash >> 52 & 63) | 1UL << (hash >> 46 & 63); }

}  // namespace

// GCC sees no effect in a function that only prefetches, and would drop a call to it.
[[gnu::always_inline]] inline void UpsertIndex::Prefetch(std::span<const uint64_t> hashes, size_t current) const {
  constexpr size_t kAhead = 16;
  if (current + kAhead < hashes.size()) __builtin_prefetch(&slots_[hashes[current + kAhead] & (slots_.size() - 1)]);
}

template <typename IsMatch>
UpsertIndex::Slot& UpsertIndex::Probe(uint64_t hash, const IsMatch& is_match) {
  for (uint64_t place = hash;; ++place) {
    Slot& slot = slots_[place & (slots_.size() - 1)];
    if (slot.winner == kNone || (slot.tag == hash >> 32 && is_match(winners_[slot.winner]))) return slot;
  }
}

UpsertIndex::Slot& UpsertIndex::Find(std::string_view key, uint64_t hash) {
  return Probe(hash, [&](RowRef winner) { return KeyOf(winner) == key; });
}

UpsertIndex::UpsertIndex(const Round& round, const arrow::RecordBatchVector& batches, std::span<const RowRef> rows)
    : round_(round),
      slots_(std::bit_ceil(rows.size() * 2 + 1)),
      filter_(std::bit_ceil(rows.size() / 6)),
      is_stored_(rows.size()) {
  const arrow::Schema& schema = *round.keys.keyed_schema();
  const int ordering = schema.GetFieldIndex(round.keys.layout().ordering_field);
  const int deleted = schema.GetFieldIndex(kDeletedColumn);
  for (const auto& batch : batches) {
    const auto column = [&](int index) { return index < 0 ? nullptr : batch->column(index).get(); };
    columns_.push_back({.key = static_cast<const arrow::StringArray*>(column(schema.num_fields() - 2)),
                        .order = static_cast<const arrow::Int64Array*>(column(schema.num_fields() - 1)),
                        .ordering = column(ordering),
                        .deleted = static_cast<const arrow::BooleanArray*>(column(deleted))});
  }
  winners_.reserve(rows.size());
  std::vector<uint64_t> hashes;
  hashes.reserve(rows.size());
  for (const RowRef row : rows) hashes.push_back(hash::Quick(KeyOf(row)));
  for (const uint64_t hash : hashes) filter_[hash & (filter_.size() - 1)] |= FilterBits(hash);
  for (size_t i = 0; i < rows.size(); ++i) {
    Prefetch(hashes, i);
    const RowRef row = rows[i];
    const std::string_view key = KeyOf(row);
    const uint64_t hash = hashes[i];
    Slot& slot = Find(key, hash);
    if (slot.winner == kNone) {
      slot = {static_cast<uint32_t>(hash >> 32), static_cast<uint32_t>(winners_.size())};
      winners_.push_back(row);
      range_.Add(key);
    } else if (Beats(row, winners_[slot.winner])) {
      winners_[slot.winner] = row;
    }
  }
}

bool UpsertIndex::MayHave(uint64_t hash) const {
  return (FilterBits(hash) & ~filter_[hash & (filter_.size() - 1)]) == 0;
}

std::string_view UpsertIndex::KeyOf(RowRef row) const { return columns_[row.batch].key->GetView(row.row); }

bool UpsertIndex::Beats(RowRef left, RowRef right) const {
  const Columns& of_left = columns_[left.batch];
  const Columns& of_right = columns_[right.batch];
  const int by_field = of_left.ordering ? CompareValues(*of_left.ordering, left.row, *of_right.ordering, right.row) : 0;
  return by_field != 0 ? by_field > 0 : of_left.order->Value(left.row) > of_right.order->Value(right.row);
}

bool UpsertIndex::IsDelete(RowRef row) const {
  const arrow::BooleanArray* deleted = columns_[row.batch].deleted;
  return deleted != nullptr && deleted->IsValid(row.row) && deleted->Value(row.row);
}

bool UpsertIndex::MayHoldAny(const FileKeys& stored) {
  if (!stored.range.Overlaps(range_)) return false;
  return !stored.hashes || std::ranges::any_of(*stored.hashes, [&](uint64_t hash) {
    return MayHave(hash) && Probe(hash, [](RowRef) { return true; }).winner != kNone;
  });
}

FileChange UpsertIndex::Match(const BaseFile& file) {
  if (const auto cached = round_.key_cache.Find(file.file_id, file.name); cached && !MayHoldAny(*cached)) return {};
  const Layout& layout = round_.keys.layout();
  const bool compares = layout.stored_row_competes && !layout.ordering_field.empty();
  arrow::FieldVector fields = {arrow::field(kRecordKeyColumn, arrow::utf8())};
  if (compares) fields.push_back(round_.keys.table_schema()->GetFieldByName(layout.ordering_field));
  BaseFileReader reader(round_.store, file, arrow::schema(fields));
  const auto footer_range = reader.key_range();
  if (footer_range && !footer_range->Overlaps(range_)) {
    round_.key_cache.Put(file.file_id, {file.name, *footer_range});
    return {};
  }

  FileChange change;
  KeyRange range = footer_range.value_or(KeyRange());
  const auto hashes = std::make_shared<std::vector<uint64_t>>();
  while (const auto batch = reader.Next()) {
    ThrowIfStopped(round_.stop);
    const auto& keys = static_cast<const arrow::StringArray&>(*batch->column(0));
    const arrow::Array& ordering = *batch->columns().back();
    const int64_t first = std::ssize(*hashes);
    for (int64_t row = 0; row < batch->num_rows(); ++row) hashes->push_back(hash::Quick(keys.GetView(row)));
    for (int64_t row = 0; row < batch->num_rows(); ++row) {
      const std::string_view key = keys.GetView(row);
      const uint64_t hash = (*hashes)[first + row];
      if (!footer_range) range.Add(key);
      const uint32_t found = MayHave(hash) ? Find(key, hash).winner : kNone;
      if (found == kNone) continue;
      is_stored_[found].store(true, std::memory_order_relaxed);
      const RowRef winner = winners_[found];
      if (compares && CompareValues(*columns_[winner.batch].ordering, winner.row, ordering, row) < 0) continue;
      change.dropped.push_back(first + row);
      if (!IsDelete(winner)) change.updates.push_back(winner);
    }
  }
  hashes->shrink_to_fit();
  round_.key_cache.Put(file.file_id, {file.name, range, hashes});
  return change;
}

std::vector<RowRef> UpsertIndex::Inserts() const {
  std::vector<RowRef> inserts;
  for (size_t i = 0; i < winners_.size(); ++i) {
    if (!is_stored_[i] && !IsDelete(winners_[i])) inserts.push_back(winners_[i]);
  }
  return inserts;
}

}  // namespace millrace::hudi
