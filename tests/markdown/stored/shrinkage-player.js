// Gives each poster link that is marked as a player the script that lies beside its video.
(() => {
  const upgrade = () => {
    for (const link of document.querySelectorAll('a[href$=".mp4"]')) {
      if (link.nextSibling?.nextSibling?.data?.trim() !== "player") continue;
      const script = document.createElement("script");
      script.src = link.href.replace(/mp4$/, "js");
      link.after(script);
    }
  };
  if (window.document$) window.document$.subscribe(upgrade); // themes that change page without a reload
  else addEventListener("DOMContentLoaded", upgrade);
})();
