// One dark surface with a light edge, which reads on any page. Places use vw and vh: a scroll bar does not move them.

const STYLES = `
:host { all: initial !important; display: contents !important; }
:host::before, :host::after { content: none !important; }
* { box-sizing: border-box; }
[hidden] { display: none !important; }
@media print { .overlay { display: none !important; } }

.overlay {
  --surface: #17191f; --raised: #262932; --edge: #ffffff24; --rule: #ffffff14; --ink: #eceef3; --quiet: #a2a8b6;
  --blue: #8ea8ff; --green: #4ade9f; --red: #ff8585; --amber: #fbbf3c; --pink: #e11d63; --tone: var(--blue);
  position: fixed; inset: 0 auto auto 0; width: 0; height: 0; margin: 0; padding: 0; border: 0; overflow: visible;
  background: none; color: var(--ink); color-scheme: dark; direction: ltr; pointer-events: none; user-select: none;
  font: 13px/18px system-ui, -apple-system, "Segoe UI", Roboto, "Noto Sans", sans-serif; -webkit-font-smoothing: antialiased;
}
.overlay > * { position: fixed; left: 0; top: 0; }
.paused { --tone: var(--amber); }
.ended { --tone: var(--quiet); }
.ended.passed { --tone: var(--green); }
.ended.failed, .shrunk.failed:not(.paused) { --tone: var(--red); }
.invisible { opacity: 0; }
svg { flex: none; width: 14px; height: 14px; fill: none; stroke: currentColor; stroke-width: 1.7; stroke-linecap: round; stroke-linejoin: round; }

.border { right: 0; bottom: 0; border: 3px solid #f59e0b; }
.ended .border { border-color: #6b7280; }
.ended.passed .border { border-color: #10b981; }
.ended.failed .border { border-color: #ef4444; }

.card, .note {
  pointer-events: auto; background: var(--surface); border: 1px solid var(--edge); border-radius: 14px;
  box-shadow: 0 0 0 1px #0000002e, 0 8px 24px #0000003d;
}
.card {
  left: 50vw; top: calc(100dvh - 16px); transform: translate(-50%, -100%); width: min(460px, 100vw - 24px);
  display: flex; flex-direction: column; overflow: clip;
}
.paused .card, .ended .card { border-color: var(--tone); }
.faded .card { width: auto; border-color: var(--edge); }
.dimmed .card, .dimmed .note { opacity: .45; }
.through .card, .through .note, .through .picker { pointer-events: none; }

header { display: flex; align-items: center; gap: 8px; height: 42px; padding: 0 6px 0 13px; white-space: nowrap; cursor: grab; touch-action: none; }
header > * { flex: none; }
header > svg { width: 16px; height: 16px; color: var(--tone); stroke-width: 1.5; }
.title { font-weight: 600; }
.badge { padding: 1px 7px; border-radius: 9px; background: var(--amber); color: #2a1c00; font-size: 10px; line-height: 16px; font-weight: 700; letter-spacing: .06em; }
.tally { flex: 0 1 auto; min-width: 0; overflow-x: clip; overflow-clip-margin: 6px; font-weight: 600; font-variant-numeric: tabular-nums; word-spacing: 3px; }
.tally span { display: inline-block; }
.tally .yes { color: var(--green); } .tally .no { color: var(--red); } .tally .unknown { color: var(--amber); }
.tally .none { color: var(--quiet); }
.live { flex: 1; min-width: 0; overflow: hidden; text-overflow: ellipsis; color: var(--quiet); }
.controls { display: flex; gap: 2px; }
.minimised header { cursor: pointer; }
.minimised .title { display: none; }
.shrunk .card { width: auto; border-radius: 50%; border-color: var(--tone); }
.shrunk header { height: auto; padding: 0; }
.shrunk header > :not(.dot), .shrunk header::after { display: none; }
button.dot { width: 26px; min-width: 0; height: 26px; padding: 0; border-radius: 50%; color: var(--tone); }
.shrunk.paused button.dot { background: var(--amber); color: #2a1c00; }
.keys { padding: 0 13px 6px; color: var(--quiet); font-size: 11px; text-align: center; }

button {
  display: inline-flex; flex: none; align-items: center; justify-content: center; gap: 5px; height: 30px; min-width: 30px; padding: 0 10px;
  border: 0; border-radius: 8px; background: none; color: var(--quiet); font: inherit; font-weight: 500; white-space: nowrap; cursor: pointer;
}
button:hover { background: #ffffff1a; color: var(--ink); }
button.bare { padding: 0; }
button.solid { background: var(--raised); color: var(--ink); }
button.solid:hover { background: #343845; }
.paused button.pause { background: var(--amber); color: #2a1c00; font-weight: 600; }
button[aria-pressed=true], button.flags { background: var(--pink); color: #fff; }
button.flags:hover { background: #c81557; }
:focus-visible, button.held { outline: 2px solid var(--blue); outline-offset: -2px; }
.paused button.pause.held, button.flags.held, button.dot.held { outline-color: #fff; }

.log {
  height: min(132px, 22dvh); padding: 7px 2px 5px 13px; border-top: 1px solid var(--rule); contain: strict; user-select: text;
  overflow: hidden auto; overscroll-behavior: contain; scrollbar-gutter: stable;
}
.log::-webkit-scrollbar { width: 10px; }
.log::-webkit-scrollbar-thumb { border: 3px solid var(--surface); border-radius: 5px; background: #ffffff38; }
header::after { content: ""; position: absolute; z-index: 1; inset: 43px 10px auto 0; height: 10px; background: linear-gradient(var(--surface), transparent); pointer-events: none; }
.log:empty::before { content: "What the agent does will show here."; display: block; padding: 3px 0; color: var(--quiet); }
.line { display: flex; gap: 9px; padding: 3px 0; color: var(--quiet); overflow-wrap: anywhere; }
.line svg { margin: 2px 0 0 1px; }
.line span { min-width: 0; white-space: pre-line; }
.line.yes, .line.no, .line.refused, .line.unknown, .line.agent, .line.flag { color: var(--ink); }
.line.yes svg, .line.fixed { color: var(--green); }
.line b { font-weight: 600; }
.line.yes b { color: var(--green); } .line.unknown b { color: var(--amber); }
.line.no svg, .line.no b, .line.refused svg, .line.refused b { color: var(--red); }
.line.unknown svg, .line.problem svg { color: var(--amber); }
.line.agent svg { color: var(--blue); }
.line.flag svg { color: #ff7aa8; }
.line.fixed { padding-left: 2px; }
.line.person { flex-direction: row-reverse; align-items: center; }
.receipt { flex: none; min-width: 86px; text-align: right; color: var(--quiet); font-size: 11px; white-space: nowrap; }
.line.flag .receipt { margin-left: auto; }
.line.person span { max-width: 88%; padding: 3px 10px; border-radius: 12px 12px 4px 12px; background: #313c66; color: #fff; }
.ended:not(.passed) .log { height: min(220px, 34dvh); }
.line.state { justify-content: center; font-size: 11px; }

.notice { max-height: 30dvh; padding: 8px 14px; overflow: auto; overflow-wrap: anywhere; border-top: 1px solid var(--rule); background: #8ea8ff1f; color: #cbd7ff; }
.notice.asks { color: #fff; font-weight: 500; }
.ended .notice { background: color-mix(in srgb, var(--tone) 15%, transparent); color: var(--tone); font-weight: 500; }

footer { display: flex; align-items: center; gap: 6px; padding: 6px; border-top: 1px solid var(--rule); }
input, textarea {
  min-width: 0; margin: 0; border: 1px solid var(--rule); border-radius: 8px; background: #0e1014; color: var(--ink);
  font: inherit; user-select: text;
}
input { flex: 1; height: 30px; padding: 0 10px; }
::placeholder { color: #858c9c; }
:is(input, textarea):is(:focus, .held) { outline: 0; border-color: var(--blue); }

.picker { width: 100vw; height: 100vh; pointer-events: auto; cursor: crosshair; }
.outline { border: 2px solid var(--pink); border-radius: 5px; background: #e11d631a; }
.pin {
  width: 22px; height: 22px; margin: -22px 0 0; border: 2px solid #fff; border-radius: 11px 11px 11px 2px; background: var(--pink);
  color: #fff; font-size: 11px; font-weight: 700; text-align: center; box-shadow: 0 1px 4px #0006;
}
.note { width: min(300px, 100vw - 24px); padding: 6px; }
.note textarea { display: block; width: 100%; height: 68px; padding: 6px 9px; resize: none; }
.note footer { padding: 6px 0 0 6px; border: 0; gap: 2px; }
.note small { flex: 1; color: var(--quiet); font-size: 11px; }

.cursor { opacity: 0; will-change: translate, opacity; }
.cursor svg { position: absolute; left: -2px; top: -2px; width: 21px; height: 21px; fill: #4f6df5; stroke: #fff; stroke-width: 1.2; }
.ripple { position: absolute; left: -16px; top: -16px; width: 32px; height: 32px; border: 2px solid #4f6df5; border-radius: 50%; opacity: 0; will-change: scale, opacity; }

@media (max-width: 440px) {
  header { gap: 6px; }
  .tally { word-spacing: 0; }
  .title, .flag-label, .paused header > svg, .paused button.pause svg, .minimised header > svg { display: none; }
  .minimised:not(.paused) .pause, .paused .live { display: none; }
  .controls { margin-left: auto; }
  .badge { padding: 1px 5px; font-size: 9px; letter-spacing: .03em; }
  button { padding: 0 7px; }
}
`;
