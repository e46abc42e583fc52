// The signs of symbol fonts, as in `formats/documents/src/prose/symbols.rs`.

/** From code 0x20, and from 0xA0. */
const SYMBOL = [
  ' !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼',
  '€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑',
];
/** Each code, as its Latin-1 letter, is followed by its sign. */
const DINGBATS = {
  wingdings: 'ü✓û✗ý☒x☒þ☑¨☐o☐p☐q☐r☐¡○¢○m○l●¤◉n■§▪v❖Ø➢à→è→ß←ç←á↑é↑â↓ê↓J☺K😐L☹C👍D👎(☎*✉«★',
  'wingdings 2': 'O✗P✓Q☒R☑S☒T☒£☐*☐\x99○\x98●',
  webdings: 'a✓r✗c☐g■n●',
};

const symbolFontOf = ({ fontFamily }) =>
  /^"?(symbol|wingdings(?: \d)?|webdings)"?(?:,|$)/i.exec(fontFamily)?.[1].toLowerCase();

/** What `text` shows in such a font. Word moves the codes to the private area. */
function inSymbols(text, font) {
  return text.replace(/[!-\x9f¡-ÿ\uf021-\uf0ff]/g, (letter) => {
    const code = letter.charCodeAt(0) & 0xff;
    const sign =
      font === 'symbol'
        ? SYMBOL[code >> 7][(code & 0x7f) - 0x20]
        : DINGBATS[font]
            ?.match(/../gsu)
            .find((pair) => pair.charCodeAt(0) === code)
            ?.slice(1);
    return sign ?? '[Symbol]';
  });
}
