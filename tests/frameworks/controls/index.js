// The page's hash names the library to show. Each reports what it holds through the fixture page's `say`.
const pages = {
  radix: () => import("./radix.jsx"),
  mui: () => import("./mui.jsx"),
  antd: () => import("./antd.jsx"),
  "react-select": () => import("./react-select.jsx"),
  "dnd-kit": () => import("./dnd-kit.jsx"),
  monaco: () => import("./monaco.js"),
  codemirror: () => import("./codemirror.js"),
};
pages[location.hash.slice(1)]().then(() => say("Ready"));
