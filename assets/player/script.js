(async () => { "use strict"; const frameId = "$frame_id", frameStyle = "$frame_style";
let data;
$code
const poster = $poster;
if (!poster || !(poster.matches("img") || poster.querySelector("img")) || poster.matches("[data-upgraded], [data-shrinkage]")) return;
poster.dataset.upgraded = "";
wrapInFrame(poster); // before the first await, so that the rest of the page is laid out around the final size
const compressed = Uint8Array.from(atob("$payload"), (byte) => byte.charCodeAt());
data = await new Response(new Blob([compressed]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
initPlayer(new PlayerContainer(poster));
})();
