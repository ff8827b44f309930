// XML and HTML, built as a tree so that a user's text can never become markup.
#pragma once

#include <initializer_list>
#include <string>
#include <utility>

#include <pugixml.hpp>

namespace exactops::verify {

using Node = pugi::xml_node;
using MarkupAttributes = std::initializer_list<std::pair<const char*, std::string>>;

// Appends an element to `parent`, and returns it.
Node add_element(Node parent, const char* tag, MarkupAttributes attributes = {},
                 const std::string& text = "");
void add_text(Node parent, const std::string& text);

// `flags` are pugixml's.
std::string serialized(const Node& node, unsigned flags);

}  // namespace exactops::verify
