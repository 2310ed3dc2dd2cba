// The little that has to happen in the browser.
window.upline = {
  // An element and not a string, which ECharts would read as HTML.
  tip(items) {
    const lines = [items].flat().map((item) => item.data?.tip);
    const words = [items[0]?.axisValueLabel, ...lines].filter(Boolean).join("\n");
    return words && Object.assign(document.createElement("div"), { textContent: words });
  },

  roughly(value, units) {
    const [size, unit] = units.find(([size]) => Math.abs(value) >= size) ?? [1, ""];
    return Number(Math.abs(value / size).toPrecision(3)) + unit;
  },

  remember(name, value) {
    document.cookie = `${name}=${encodeURIComponent(value)}; path=/; max-age=31536000; samesite=lax`;
    location.reload();
  },

  // The chart as it stands, with whatever was dragged or zoomed.
  async savePicture(id, name) {
    const svg = getHtmlElement(id).querySelector("svg");
    const image = new Image();
    image.src = "data:image/svg+xml," + encodeURIComponent(new XMLSerializer().serializeToString(svg));
    await image.decode();
    const canvas = Object.assign(document.createElement("canvas"), { width: 2 * image.width, height: 2 * image.height });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    canvas.toBlob((picture) => download(picture, name, "image/png"));
  },
};
