// The page's style sheet. Every rule is limited to the report, since a notebook puts it inside a
// page of its own. Passes are blue and failures orange, and they differ in lightness or outline
// too.
#pragma once

#include <string_view>

namespace exactops::verify {

inline constexpr std::string_view html_style = R"(
.exactops { --paper:#fff; --ink:#1c2128; --faint:#57606a; --right:#e8edf3; --pass:#1f63b5;
  --some:#c96800; --most:#933a00; --all:#4d1800; --fail:#a84300;
  background:var(--paper); color:var(--ink); font:15px/1.45 system-ui,sans-serif;
  max-width:860px; margin:auto; padding:12px 24px; overflow-wrap:anywhere }
@media (prefers-color-scheme:dark) {
  .exactops { --paper:#121212; --ink:#e6edf3; --faint:#a2abb5; --right:#232a33; --pass:#74b1f7;
    --some:#c4660a; --most:#ffa53d; --all:#ffe6bf; --fail:#ffa53d } }
.exactops h1 { font-size:19px; margin:10px 0 }
.exactops h1 b { background:var(--fail); color:var(--paper); border-radius:4px; padding:2px 8px;
  margin-right:10px }
.exactops h1 b.passed { background:var(--pass) }
.exactops h2 { font-size:16px; margin:18px 0 6px; padding-top:10px;
  border-top:1px solid var(--right) }
.exactops p, .exactops figure { margin:6px 0; white-space:pre-line }
.exactops code, .exactops pre { font:13px/1.4 ui-monospace,monospace }
.exactops pre { overflow-x:auto; margin:0 }
.exactops svg { display:block; width:100% }
.exactops text { fill:var(--faint); font-size:12px; text-anchor:middle }
.exactops text.left { text-anchor:end }
.exactops text.rows, .exactops text.columns { fill:var(--ink); font-size:14px; font-weight:600 }
.exactops .ticks { stroke:var(--faint) }
.exactops circle { fill:none; stroke:var(--ink); stroke-width:1.5 }
.exactops rect, .exactops path { shape-rendering:crispEdges }
.exactops .right { fill:var(--right); background:var(--right) }
.exactops .some { fill:var(--some); background:var(--some) }
.exactops .most { fill:var(--most); background:var(--most) }
.exactops .all { fill:var(--all); background:var(--all) }
.exactops i { display:inline-block; width:12px; height:12px; margin-right:6px; vertical-align:-1px }
.exactops .legend { color:var(--faint); font-size:13px; text-align:right }
.exactops .legend i { margin-left:16px }
.exactops table { border-collapse:collapse; width:100%; font-size:13px }
.exactops th { width:1%; padding:2px 12px 2px 0; text-align:right; vertical-align:baseline;
  white-space:nowrap }
.exactops td { padding:2px 0; text-align:left; vertical-align:baseline }
.exactops .sizes span { display:inline-block; margin:1px; padding:0 4px; border-radius:3px;
  border:1px solid transparent; font-size:12px; color:var(--pass) }
.exactops .sizes .mixed { border:1px dashed var(--fail); color:var(--fail) }
.exactops .sizes .fails { background:var(--fail); color:var(--paper) }
.exactops .histogram th { font-weight:400 }
.exactops .histogram .passes { background:var(--pass) }
.exactops .histogram .fails { background:var(--fail) }
)";

}  // namespace exactops::verify
