// Each line of a page's own text that leaves the screen or its box, lies on another, is faint,
// or ends inside a word.
() => {
  const paint = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const channels = (colour) => {
    paint.clearRect(0, 0, 1, 1);
    paint.fillStyle = colour;
    paint.fillRect(0, 0, 1, 1);
    return [...paint.getImageData(0, 0, 1, 1).data];
  };
  const brightness = (colour) => channels(colour).slice(0, 3)
    .map((level) => (level < 11 ? level / 3295 : ((level / 255 + 0.055) / 1.055) ** 2.4))
    .reduce((sum, level, index) => sum + level * [0.2126, 0.7152, 0.0722][index], 0.05);
  const background = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return channels(colour)[3] ? colour : background(element.parentElement);
  };
  const troubles = [];
  const lines = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); ) {
    const [text, holder] = [node.data.trim().slice(0, 40), node.parentElement];
    if (!text || !holder.checkVisibility() || holder.closest(".roofline")) continue;
    const tones = [getComputedStyle(holder).color, background(holder)].map(brightness);
    if (Math.max(...tones) / Math.min(...tones) < 4.5) troubles.push(`${text} / too faint`);
    const frame = holder.closest("td, th, .copyable, .file, body").getBoundingClientRect();
    const range = new Range();
    for (const word of node.data.matchAll(/[A-Z]?[a-z]{2,16}(?![a-z])|\d[\d,.]{0,14}\d/g)) {
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      const tops = [...range.getClientRects()].filter((box) => box.width).map((box) => box.top);
      const around = node.data.slice(Math.max(word.index - 20, 0), word.index + 36);
      const cannotFit = /[A-Za-z0-9]{20}/.test(around);
      if (new Set(tops).size > 1 && !cannotFit) troubles.push(`${word[0]} / broken`);
    }
    range.selectNode(node);
    for (const { left, right, top, bottom } of range.getClientRects()) {
      // A space at the end of a wrapped command hangs over the edge.
      const slack = holder.matches(".text") ? 8 : 1;
      if (left < frame.left - 1 || right > Math.min(frame.right, innerWidth) + slack) {
        troubles.push(`${text} / the edge`);
      }
      lines.push({ text, left: left + 0.5, right: right - 0.5, top: top + 2, bottom: bottom - 2 });
    }
  }
  lines.sort((a, b) => a.top - b.top).forEach((one, index) => {
    for (let next = index + 1; lines[next]?.top < one.bottom; next++) {
      const other = lines[next];
      if (one.left < other.right && other.left < one.right) troubles.push(`${one.text} / ${other.text}`);
    }
  });
  return troubles;
}
