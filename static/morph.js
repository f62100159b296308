/** Make an element like a fresh copy of itself. Nodes stay in place, and so keep their focus, pictures and ticks. */
export function morph(element, fresh) {
  if (element.isEqualNode(fresh) || element.name === "csrfmiddlewaretoken") return;
  for (const { name } of [...element.attributes]) if (!fresh.hasAttribute(name)) element.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (element.getAttribute(name) !== value) element.setAttribute(name, value);

  // A node with an id pairs only with that id, so a button never comes to act on someone else.
  const kind = (node) => node.id || node.nodeName;
  const spare = new Map();
  for (const node of element.childNodes) spare.set(kind(node), [...(spare.get(kind(node)) ?? []), node]);
  const wanted = [...fresh.childNodes].map((node) => {
    const old = spare.get(kind(node))?.shift();
    if (old?.nodeType === Node.ELEMENT_NODE) morph(old, node);
    else if (old && old.nodeValue !== node.nodeValue) old.nodeValue = node.nodeValue;
    return old ?? node;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  const focused = document.activeElement;
  wanted.forEach((node, place) => element.childNodes[place] === node || element.insertBefore(node, element.childNodes[place] ?? null));
  if (focused !== document.activeElement && focused.isConnected) focused.focus({ preventScroll: true });
}
