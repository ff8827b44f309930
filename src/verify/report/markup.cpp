#include "verify/report/markup.hpp"

#include <algorithm>
#include <string_view>

#include "io/utf8.hpp"

namespace exactops::verify {
namespace {

// pugixml escapes markup, but it would write characters that XML forbids. Those become U+FFFD.
std::string xml_text(const std::string& raw) {
  // A page has hundreds of texts, and nearly all are plain. Checking them as UTF-8 is slow.
  const auto is_plain = [](char c) { return (c >= ' ' && c <= '~') || c == '\n'; };
  if (std::all_of(raw.data(), raw.data() + raw.size(), is_plain)) return raw;
  const std::string valid = io::as_valid_utf8(raw);
  std::string text;
  for (std::string_view rest = valid; !rest.empty();) {
    const bool is_control = static_cast<unsigned char>(rest[0]) < ' ' && rest[0] != '\t' &&
                            rest[0] != '\n' && rest[0] != '\r';
    const bool is_noncharacter =
        rest.starts_with("\xEF\xBF\xBE") || rest.starts_with("\xEF\xBF\xBF");
    text += is_control || is_noncharacter ? "\xEF\xBF\xBD" : rest.substr(0, 1);
    rest.remove_prefix(is_noncharacter ? 3 : 1);
  }
  return text;
}

}  // namespace

Node add_element(Node parent, const char* tag, MarkupAttributes attributes,
                 const std::string& text) {
  Node element = parent.append_child(tag);
  for (const auto& [name, value] : attributes) {
    element.append_attribute(name) = xml_text(value).c_str();
  }
  if (!text.empty()) add_text(element, text);
  return element;
}

void add_text(Node parent, const std::string& text) {
  parent.append_child(pugi::node_pcdata).set_value(xml_text(text).c_str());
}

// pugixml's overload for std::ostream would tie us to the standard library that it was built with.
std::string serialized(const Node& node, unsigned flags) {
  struct Writer : pugi::xml_writer {
    void write(const void* data, std::size_t size) override {
      text.append(static_cast<const char*>(data), size);
    }
    std::string text;
  } writer;
  node.print(writer, "  ", flags);
  return writer.text;
}

}  // namespace exactops::verify
