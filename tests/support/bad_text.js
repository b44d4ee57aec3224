// Each visible text of each chart that sticks out of its picture or its frame, or touches another.
() => [...document.querySelectorAll("svg.marks")].flatMap((svg) => {
  const texts = [...svg.querySelectorAll("text")].filter((text) => {
    const style = getComputedStyle(text);
    const isBacking = text.closest("[class*=Backing_marks]");
    return text.textContent && !isBacking && style.visibility !== "hidden" && style.opacity !== "0";
  });
  const corners = texts.map((text) => {
    const { x, y, width, height } = text.getBBox();
    const [top, bottom] = [y + 0.15 * height, y + 0.85 * height];  // without the line's leading
    return [[x, top], [x + width, top], [x + width, bottom], [x, bottom]]
      .map((corner) => new DOMPoint(...corner).matrixTransform(text.getScreenCTM()));
  });
  const areApart = (a, b) => [a, b].some((box) => [0, 1].some((side) => {
    const along = (p) => p.x * (box[side + 1].x - box[side].x) + p.y * (box[side + 1].y - box[side].y);
    const [one, other] = [a.map(along), b.map(along)];
    return Math.max(...one) <= Math.min(...other) || Math.max(...other) <= Math.min(...one);
  }));
  return texts.flatMap((text, index) => {
    const frame = text.closest("[clip-path]") ? svg.querySelector(".role-frame .background") : svg;
    const { left, right, top, bottom } = frame.getBoundingClientRect();
    const isIn = corners[index].every(({ x, y }) => x >= left && x <= right && y >= top && y <= bottom);
    const touched = texts.filter((_, other) => other < index && !areApart(corners[index], corners[other]));
    return [...(isIn ? [] : ["the edge"]), ...touched.map((other) => other.textContent)]
      .map((what) => `${text.textContent} / ${what}`);
  });
})
