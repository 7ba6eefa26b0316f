// Building elements. A string child always becomes a text node, so stored text is never read as markup.

/** `h("p.note", {title, onclick}, ...children)`. Attributes are optional, and falsy children are left out. */
export function h(name, ...rest) {
  return build((tag) => document.createElement(tag), name, rest);
}

export function svg(name, ...rest) {
  return build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), name, rest);
}

export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return parent;
}

function build(create, name, rest) {
  const [tag, ...classes] = name.split(".");
  const element = create(tag);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    // The content security policy forbids a style attribute, but not this.
    else if (key.startsWith("--")) element.style.setProperty(key, value);
    else element.setAttribute(key, value === true ? "" : value);
  }
  element.classList.add(...classes);
  return fill(element, rest);
}
