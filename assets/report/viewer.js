// Shows a clicked image in a modal dialog, with a tab for each image of its frame. Esc closes it natively.
const dialog = document.querySelector("dialog");
const tabList = dialog.querySelector("nav");
const enlargedImage = new Image();
let images = [];
let currentIndex = 0;

function showImage(index) {
  currentIndex = (index + images.length) % images.length;
  enlargedImage.src = images[currentIndex].src;
  enlargedImage.alt = images[currentIndex].alt;
  [...tabList.children].forEach((tab, tabIndex) => tab.setAttribute("aria-pressed", tabIndex === currentIndex));
}

function createTab(image, index) {
  const tab = document.createElement("button");
  tab.textContent = image.alt;
  tab.onclick = () => showImage(index);
  return tab;
}

for (const image of document.querySelectorAll(".images img")) {
  image.parentElement.onclick = () => {
    images = [...image.closest(".images").querySelectorAll("img")];
    tabList.replaceChildren(...images.map(createTab));
    dialog.append(enlargedImage);
    showImage(images.indexOf(image));
    dialog.showModal();
    tabList.children[currentIndex].focus();
  };
}

enlargedImage.onclick = () => showImage(currentIndex === 0 ? 1 : 0);
dialog.querySelector("header > button").onclick = () => dialog.close();
dialog.onclick = (event) => {
  if (event.target === dialog) dialog.close();
};
dialog.onkeydown = (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step) {
    showImage(currentIndex + step);
    tabList.children[currentIndex].focus();
  }
};
