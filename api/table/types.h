#pragma once

#include <limits>
#include <memory>
#include <utility>

#include "api/table/field.h"

// The words in which the table is written. Each entry ties a field of a manifest to a member of a struct.
namespace millrace::api::table {

// A Field, and how its value becomes a T and back.
template <typename T>
struct Type {
  Field field;
  std::function<T(const Json&)> read = [](const Json& json) { return json.get<T>(); };
  std::function<Json(const T&)> write = [](const T& value) { return Json(value); };

  Type With(Rule rule) && {
    field.rules.push_back(std::move(rule));
    return std::move(*this);
  }
};

// One field of the struct S.
template <typename S>
struct Member {
  Member(Field field, std::function<void(const Json&, S&)> read, std::function<Json(const S&)> write)
      : field(std::move(field)), read(std::move(read)), write(std::move(write)) {}
  // A field that the struct doesn't hold.
  Member(Field field) : field(std::move(field)) {}
  template <typename Base>
  Member(Member<Base> inherited) : field(std::move(inherited.field)), read(inherited.read), write(inherited.write) {}

  Field field;
  std::function<void(const Json&, S&)> read;
  std::function<Json(const S&)> write;  // Null leaves the field out.
};

// Not empty, and of at most `max` characters.
Type<std::string> Text(int64_t max = 1024);
Type<std::string> TextOrEmpty(int64_t max = 1024);
Type<std::string> AnyText();
Type<std::string> Matching(std::string pattern, std::string meaning, int64_t max = 1024);
Type<std::string> OneOf(std::vector<std::string> choices);
// The same text, which may also be written as a whole number without quotes.
Type<std::string> OrInteger(Type<std::string> text);
Type<bool> Boolean();
Type<Duration> Span();
Type<Duration> SignedSpan();
Type<int64_t> ByteCount();
Field PassedOn();

template <typename T = int64_t>
Type<T> Integer(std::optional<int64_t> min = {}, std::optional<int64_t> max = {}) {
  if (!max && sizeof(T) < sizeof(int64_t)) max = std::numeric_limits<T>::max();
  return {{.shape = Shape::kInteger, .min = min, .max = max}};
}

size_t IndexOfChoice(const std::vector<std::string>& choices, const Json& json);

// `choices` are in the order of E's values.
template <typename E>
Type<E> Enum(const std::vector<std::string>& choices) {
  return {OneOf(choices).field, [choices](const Json& json) { return static_cast<E>(IndexOfChoice(choices, json)); },
          [choices](const E& value) { return Json(choices.at(static_cast<size_t>(value))); }};
}

struct ListOptions {
  std::optional<int64_t> min;
  std::optional<int64_t> max;
  bool unique = false;
  std::string unique_key;
};

Field List(Field element, ListOptions options = {});
Field Map(Field element, int64_t max);

template <typename T>
Type<std::vector<T>> List(Type<T> element, ListOptions options = {}) {
  auto read = [read_element = element.read](const Json& json) {
    std::vector<T> values;
    for (const Json& item : json) values.push_back(read_element(item));
    return values;
  };
  auto write = [write_element = element.write](const std::vector<T>& values) {
    Json json = Json::array();
    for (const T& value : values) json.push_back(write_element(value));
    return json;
  };
  return {List(std::move(element.field), std::move(options)), read, write};
}

Field Object(std::vector<Field> fields, std::vector<Rule> rules = {});

template <typename S>
Type<S> Object(std::vector<Member<S>> members, std::vector<Rule> rules = {}) {
  std::vector<Field> fields;
  fields.reserve(members.size());
  for (Member<S>& member : members) fields.push_back(std::exchange(member.field, {.name = member.field.name}));
  // Every object above this one copies its functions, so they must be cheap to copy.
  const auto shared = std::make_shared<const std::vector<Member<S>>>(std::move(members));
  auto read = [shared](const Json& json) {
    S value{};
    for (const Member<S>& member : *shared) {
      const auto found = json.find(member.field.name);
      if (member.read && found != json.end() && !found->is_null()) member.read(*found, value);
    }
    return value;
  };
  auto write = [shared](const S& value) {
    Json json = Json::object();
    for (const Member<S>& member : *shared) {
      Json written = member.write ? member.write(value) : Json();
      if (!written.is_null()) json[member.field.name] = std::move(written);
    }
    return json;
  };
  return {Object(std::move(fields), std::move(rules)), read, write};
}

// For members that several structs share.
template <typename S>
std::vector<Member<S>> Join(std::vector<Member<S>> first, const std::vector<Member<S>>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Field Optional(const char* name, Field type, std::string description);
Field Required(const char* name, Field type, std::string description);

template <typename S, typename T>
Member<S> Optional(const char* name, T S::* member, Type<T> type, std::string description) {
  return {Optional(name, std::move(type.field), std::move(description)),
          [member, read = type.read](const Json& json, S& value) { value.*member = read(json); },
          [member, write = type.write](const S& value) {
            Json json = write(value.*member);
            return json.is_string() && json.get<std::string>().empty() ? Json() : json;
          }};
}

template <typename S, typename T>
Member<S> Optional(const char* name, std::optional<T> S::* member, Type<T> type, std::string description) {
  return {Optional(name, std::move(type.field), std::move(description)),
          [member, read = type.read](const Json& json, S& value) { value.*member = read(json); },
          [member, write = type.write](const S& value) { return value.*member ? write(*(value.*member)) : Json(); }};
}

template <typename S, typename M, typename T>
Member<S> Required(const char* name, M S::* member, Type<T> type, std::string description) {
  Member<S> entry = Optional(name, member, std::move(type), std::move(description));
  entry.field.required = true;
  return entry;
}

// The default is the one in the struct.
template <typename S, typename T>
Member<S> Defaulted(const char* name, T S::* member, Type<T> type, std::string description) {
  Member<S> entry = Optional(name, member, std::move(type), std::move(description));
  entry.field.default_value = entry.field.shape == Shape::kObject ? Json::object() : entry.write(S{});
  return entry;
}

}  // namespace millrace::api::table
