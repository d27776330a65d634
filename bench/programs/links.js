// One way to get from one step of a program to the next, for each of these members of the web platform. They were chosen
// from the interfaces that Chromium exposes, by what they do and with no regard to what the product wraps.
//
// A link runs as the page loads. It is given `ms`, how long to take if its API lets it choose, and `next`, and returns
// the function that sets it going. So a listener that it adds at once is one from before the action.

const add = (html, parent = document.body) => {
  parent.insertAdjacentHTML("beforeend", html);
  return parent.lastElementChild;
};
const box = (style = "") => add(`<div style="width: 40px; height: 20px; ${style}">.</div>`);
const scroller = (style = "") => add(`<div style="height: 40px; overflow: auto; ${style}"><p style="height: 900px"></p><button>.</button></div>`);
const slow = (ms, name) => `/slow/${name}?ms=${ms}&n=${Math.random()}`;
const script = (source) => URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
const unique = () => `n${Math.random().toString(36).slice(2)}`;
const canvas = () => Object.assign(document.createElement("canvas"), { width: 600, height: 600 });
const bytes = () => new Blob([new Uint8Array(300_000)]);
const later = (ms, reply) => `setTimeout(() => ${reply}, ${ms})`;
/** For a link that is one promise, which may be refused. */
const awaiting = (start) => (ms, next) => () => start(ms).then(next, next);

function shadowed(html) {
  const root = box().attachShadow({ mode: "closed" });
  root.innerHTML = html;
  return root.firstElementChild;
}

function silence(ms) {
  const samples = 8 * ms;
  const header = new Uint32Array([0x46464952, 36 + samples, 0x45564157, 0x20746d66, 16, 0x10001, 8000, 8000, 0x80001, 0x61746164, samples]);
  return new Blob([header, new Uint8Array(samples).fill(128)], { type: "audio/wav" });
}

const LINKS = {
  // Timers and tasks
  "window.setTimeout": (ms, next) => () => setTimeout(next, ms),
  "window.setInterval": (ms, next) => () => {
    const id = setInterval(() => (clearInterval(id), next()), ms);
  },
  "window.requestAnimationFrame": (ms, next) => () => requestAnimationFrame(() => requestAnimationFrame(next)),
  "window.requestIdleCallback": (ms, next) => () => requestIdleCallback(next, { timeout: ms }),
  "window.queueMicrotask": (ms, next) => () => queueMicrotask(next),
  "Scheduler.postTask": (ms, next) => () => scheduler.postTask(next, { delay: ms }),
  "Scheduler.yield": awaiting(() => scheduler.yield()),
  "AbortSignal.timeout": (ms, next) => () => (AbortSignal.timeout(ms).onabort = next),
  "AbortSignal.any": (ms, next) => () => AbortSignal.any([AbortSignal.timeout(ms)]).addEventListener("abort", next),

  // Messages
  "window.postMessage": (ms, next) => {
    addEventListener("message", ({ data }) => data === "self" && next());
    return () => postMessage("self");
  },
  "HTMLIFrameElement.contentWindow": (ms, next) => {
    const frame = add(`<iframe srcdoc="<script>onmessage = () => ${later(ms, "parent.postMessage('framed', '*')")}</script>"></iframe>`);
    addEventListener("message", ({ data }) => data === "framed" && next());
    return () => frame.contentWindow.postMessage(0, "*");
  },
  "MessagePort.postMessage": (ms, next) => {
    const { port1, port2 } = new MessageChannel();
    new Worker(script(`onmessage = ({ ports: [port] }) => port.onmessage = () => ${later(ms, "port.postMessage(0)")}`)).postMessage(0, [port2]);
    port1.onmessage = next;
    return () => port1.postMessage("go");
  },
  "BroadcastChannel.postMessage": (ms, next) => {
    const name = unique();
    const [speaker, hearer] = [new BroadcastChannel(name), new BroadcastChannel(name)];
    hearer.onmessage = next;
    return () => speaker.postMessage(0);
  },
  "Worker.postMessage": (ms, next) => {
    const worker = new Worker(script(`onmessage = () => ${later(ms, "postMessage(0)")}`));
    worker.onmessage = next;
    return () => worker.postMessage(0);
  },
  "Worker.onmessage": (ms, next) => () => (new Worker(script(later(ms / 2, "postMessage(0)"))).onmessage = next),
  "WebSocket.send": (ms, next) => {
    const socket = new WebSocket(`ws://${location.host}/echo?ms=${ms}`);
    socket.onmessage = next;
    return () => socket.send("go");
  },
  "EventSource.onmessage": (ms, next) => () => {
    const source = new EventSource(slow(ms, "events"));
    source.onmessage = () => (source.close(), next());
  },
  "Storage.setItem": (ms, next) => {
    const key = unique();
    add("<iframe></iframe>").contentWindow.addEventListener("storage", (event) => event.key === key && next());
    return () => sessionStorage.setItem(key, "1");
  },

  // Loading
  "window.fetch": awaiting((ms) => fetch(slow(ms, "data.txt")).then((reply) => reply.text())),
  "XMLHttpRequest.send": (ms, next) => () => {
    const request = Object.assign(new XMLHttpRequest(), { onloadend: next });
    request.open("GET", slow(ms, "data.txt"));
    request.send();
  },
  "HTMLImageElement.src": (ms, next) => {
    const image = Object.assign(add("<img>"), { onload: next });
    return () => (image.src = slow(ms, "picture.svg"));
  },
  "HTMLImageElement.onerror": (ms, next) => () => Object.assign(document.createElement("img"), { onerror: next, src: slow(ms, "data.txt") }),
  "HTMLImageElement.decode": awaiting((ms) => Object.assign(new Image(), { src: slow(ms, "picture.svg") }).decode()),
  "Element.insertAdjacentHTML": (ms, next) => {
    window.pictureLoaded = next;
    return () => add(`<img src="${slow(ms, "picture.svg")}" onload="pictureLoaded()">`);
  },
  "HTMLScriptElement.src": (ms, next) => {
    window.padded = next;
    return () => document.head.append(Object.assign(document.createElement("script"), { src: slow(ms, "padded.js") }));
  },
  "HTMLLinkElement.href": (ms, next) => () =>
    document.head.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href: slow(ms, "style.css"), onload: next })),
  "HTMLIFrameElement.src": (ms, next) => () =>
    document.body.append(Object.assign(document.createElement("iframe"), { src: slow(ms, "data.txt"), onload: next })),
  "HTMLObjectElement.data": (ms, next) => () =>
    document.body.append(Object.assign(document.createElement("object"), { data: slow(ms / 2, "picture.svg"), onload: next })),
  "import()": awaiting((ms) => import(slow(ms, "module.js"))),
  "FontFace.load": awaiting((ms) => new FontFace("Late", `url(${slow(ms, "font.woff2")})`).load()),
  "FontFaceSet.onloadingdone": (ms, next) => {
    add(`<style>@font-face { font-family: Later; src: url(${slow(ms, "font.woff2")}) }</style>`);
    const text = box();
    document.fonts.onloadingdone = next;
    return () => (text.style.fontFamily = "Later");
  },
  "CSSStyleSheet.replace": awaiting(() => new CSSStyleSheet().replace("p { margin: 0 }")),
  "WebAssembly.compile": awaiting(() => WebAssembly.compile(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]))),

  // Animation
  "HTMLElement.ontransitionend": (ms, next) => {
    const element = Object.assign(box(`transition: color ${ms}ms`), { ontransitionend: next });
    return () => (element.style.color = "red");
  },
  "TransitionEvent.propertyName": (ms, next) => {
    const element = box(`transition: box-shadow ${ms}ms`);
    document.addEventListener("transitionend", ({ target }) => target === element && next());
    return () => (element.style.boxShadow = "0 0 2px red");
  },
  "Element.attachShadow": (ms, next) => {
    const element = shadowed("<p>.</p><style>@keyframes dim { to { opacity: 0.2 } }</style>");
    element.addEventListener("animationend", next);
    return () => (element.style.animation = `dim ${ms}ms`);
  },
  "HTMLElement.onanimationiteration": (ms, next) => {
    add("<style>@keyframes pulse { to { opacity: 0.2 } }</style>");
    const element = Object.assign(box(), { onanimationiteration: () => (element.remove(), next()) });
    return () => (element.style.animation = `pulse ${ms}ms infinite`);
  },
  "Element.animate": (ms, next) => () => (box().animate({ color: ["red", "blue"] }, ms).onfinish = next),
  "Animation.finished": awaiting((ms) => shadowed("<p>.</p>").animate({ opacity: [0, 1] }, ms).finished),
  "Animation.play": (ms, next) => {
    const animation = Object.assign(new Animation(new KeyframeEffect(null, null, ms)), { onfinish: next });
    return () => animation.play();
  },
  "Document.startViewTransition": awaiting(() => document.startViewTransition(() => box()).finished),

  // Layout and scrolling
  "Element.scrollTo": (ms, next) => {
    const element = Object.assign(scroller(), { onscrollend: next });
    return () => element.scrollTo({ top: 400, behavior: "smooth" });
  },
  "Element.scrollTop": (ms, next) => {
    const element = Object.assign(scroller("scroll-behavior: smooth"), { onscrollend: next });
    return () => (element.scrollTop = 300);
  },
  "HTMLElement.focus": (ms, next) => {
    const element = Object.assign(scroller(), { onscroll: next });
    return () => element.lastChild.focus();
  },
  "ResizeObserver.observe": (ms, next) => {
    const element = box();
    new ResizeObserver(([{ contentRect }]) => contentRect.width > 40 && next()).observe(element);
    return () => (element.style.width = "80px");
  },
  "IntersectionObserver.observe": (ms, next) => {
    const element = box("position: fixed; top: -100px");
    new IntersectionObserver((entries) => entries.at(-1).isIntersecting && next()).observe(element);
    return () => (element.style.top = "100px");
  },
  "MutationObserver.observe": (ms, next) => {
    const element = box();
    new MutationObserver(next).observe(element, { childList: true });
    return () => element.append("!");
  },
  "PerformanceObserver.observe": (ms, next) => () => {
    new PerformanceObserver(next).observe({ type: "mark" });
    performance.mark("step");
  },

  // Elements and history
  "HTMLDialogElement.close": (ms, next) => {
    const dialog = Object.assign(add("<dialog open style='position: static'>.</dialog>"), { onclose: next });
    return () => dialog.close();
  },
  "HTMLDetailsElement.open": (ms, next) => {
    const details = add("<details><summary>.</summary>.</details>");
    details.addEventListener("toggle", next);
    return () => (details.open = true);
  },
  "HTMLElement.showPopover": (ms, next) => {
    const popover = Object.assign(add("<p popover>.</p>"), { ontoggle: next });
    return () => popover.showPopover();
  },
  "HTMLInputElement.select": (ms, next) => {
    const field = Object.assign(add("<input value=text>"), { onselect: next });
    return () => field.select();
  },
  "Location.hash": (ms, next) => {
    addEventListener("hashchange", () => location.hash === "#step" && next());
    return () => (location.hash = "step");
  },
  "History.back": (ms, next) => () => {
    history.pushState(null, "");
    addEventListener("popstate", next);
    history.back();
  },

  // Media
  "HTMLMediaElement.play": (ms, next) => {
    const audio = Object.assign(new Audio(URL.createObjectURL(silence(Math.ceil(ms / 2)))), { muted: true, onended: next });
    return () => audio.play().catch(next);
  },
  "HTMLMediaElement.onloadedmetadata": (ms, next) => () =>
    Object.assign(new Audio(), { onloadedmetadata: next, src: URL.createObjectURL(silence(ms)) }),
  "OfflineAudioContext.startRendering": awaiting(() => new OfflineAudioContext(1, 400_000, 44_100).startRendering()),
  "BaseAudioContext.decodeAudioData": (ms, next) => async () =>
    new OfflineAudioContext(1, 1, 44_100).decodeAudioData(await silence(ms).arrayBuffer(), next, next),
  "HTMLCanvasElement.toBlob": (ms, next) => () => canvas().toBlob(next),
  "OffscreenCanvas.convertToBlob": awaiting(() => new OffscreenCanvas(600, 600).getContext("2d").canvas.convertToBlob()),
  "window.createImageBitmap": awaiting(() => createImageBitmap(new ImageData(600, 600))),
  "MediaDevices.enumerateDevices": awaiting(() => navigator.mediaDevices.enumerateDevices()),
  "MediaCapabilities.decodingInfo": awaiting(() => navigator.mediaCapabilities.decodingInfo({ type: "file", audio: { contentType: "audio/mp3" } })),

  // Data and storage
  "Blob.arrayBuffer": awaiting(() => bytes().arrayBuffer()),
  "FileReader.readAsDataURL": (ms, next) => () => Object.assign(new FileReader(), { onload: next }).readAsDataURL(bytes()),
  "ReadableStream.pipeTo": awaiting(() => bytes().stream().pipeThrough(new CompressionStream("gzip")).pipeTo(new WritableStream())),
  "ReadableStream.values": awaiting(() => Array.fromAsync(bytes().stream())),
  "SubtleCrypto.generateKey": awaiting(() => crypto.subtle.generateKey({ name: "ECDSA", namedCurve: "P-521" }, false, ["sign"])),
  "IDBFactory.open": (ms, next) => () => (indexedDB.open(unique()).onsuccess = next),
  "IDBFactory.deleteDatabase": (ms, next) => () => (indexedDB.deleteDatabase(unique()).onsuccess = next),
  "IDBFactory.databases": awaiting(() => indexedDB.databases()),
  "Cache.add": awaiting(async (ms) => (await caches.open("programs")).add(slow(ms, "data.txt"))),
  "CookieStore.onchange": (ms, next) => {
    cookieStore.onchange = next;
    return () => cookieStore.set("step", unique());
  },
  "StorageManager.estimate": awaiting(() => navigator.storage.estimate()),
  "FileSystemDirectoryHandle.getFileHandle": awaiting(async () => (await navigator.storage.getDirectory()).getFileHandle("note", { create: true })),
  "LockManager.request": (ms, next) => () => navigator.locks.request(unique(), next),

  // The device
  "Permissions.query": awaiting(() => navigator.permissions.query({ name: "geolocation" })),
  "Clipboard.writeText": awaiting(() => navigator.clipboard.writeText("copied")),
  "NavigatorUAData.getHighEntropyValues": awaiting(() => navigator.userAgentData.getHighEntropyValues(["model"])),
  "ServiceWorkerContainer.getRegistrations": awaiting(() => navigator.serviceWorker.getRegistrations()),
  "Geolocation.getCurrentPosition": (ms, next) => () => navigator.geolocation.getCurrentPosition(next, next, { timeout: 0 }),
};
