//! RTF's groups as the elements of Word's XML.

use std::mem::{replace, take};

use super::{
    story::Story,
    text::{Decoder, Spelling},
    tokens::{Token, destination, groups, number},
};

const PICTURE: &str = "<pict><imagedata/></pict>";

/// What a group inherits.
#[derive(Clone, Copy)]
struct State {
    spelling: Spelling,
    is_struck: bool,
    /// Upwards, in half points.
    lift: i32,
    is_hidden: bool,
    is_deleted: bool,
    is_underlined: bool,
    /// Of its letters and its highlight, by their numbers.
    colours: [i32; 2],
}

struct Translator {
    decoder: Decoder,
    plain: State,
    story: Story,
    /// Of the comment that follows.
    author: String,
    margins: String,
    /// Each like "FFCC00".
    colours: Vec<String>,
}

pub(super) fn document(tokens: &[Token], decoder: Decoder, spelling: Spelling) -> String {
    let plain = State {
        spelling,
        is_struck: false,
        lift: 0,
        is_hidden: false,
        is_deleted: false,
        is_underlined: false,
        colours: [0; 2],
    };
    let mut translator = Translator {
        decoder,
        plain,
        story: Story::default(),
        author: String::new(),
        margins: String::new(),
        colours: groups(tokens, "colortbl")
            .first()
            .map(|it| colours(it))
            .unwrap_or_default(),
    };
    let mut styles = String::new();
    for style in groups(tokens, "stylesheet").into_iter().flatten() {
        if let Token::Group(style) = style
            && let Some(id) = number(style, "s")
        {
            let name = escaped(translator.decoder.plain(style).trim_end_matches(';').trim());
            styles += &format!("<style styleId=\"{id}\"><name val=\"{name}\"/></style>");
        }
    }
    let body = translator.story(tokens, plain);
    format!(
        "<wordDocument><styles>{styles}</styles><body>{body}{}</body></wordDocument>",
        translator.margins
    )
}

fn colours(table: &[Token]) -> Vec<String> {
    let entries =
        table.split_inclusive(|it| matches!(it, Token::Bytes(text) if text.contains(&b';')));
    let digits = |entry| {
        ["red", "green", "blue"]
            .map(|it| format!("{:02X}", number(entry, it).unwrap_or(0) as u8))
            .concat()
    };
    entries.map(digits).collect()
}

impl Translator {
    fn story(&mut self, tokens: &[Token], state: State) -> String {
        let outer = take(&mut self.story);
        self.tokens(tokens, state);
        replace(&mut self.story, outer).xml()
    }

    fn tokens(&mut self, tokens: &[Token], mut state: State) {
        for token in tokens {
            if self.decoder.take(token, &mut state.spelling) {
                continue;
            }
            self.run(state);
            let (word, number) = match token {
                Token::Word(word, number) => (*word, *number),
                Token::Group(group) => {
                    self.group(group, state);
                    continue;
                }
                _ => continue,
            };
            let is_on = number != Some(0);
            match word {
                "plain" => {
                    let stand_ins = state.spelling.stand_ins;
                    state = self.plain;
                    state.spelling.stand_ins = stand_ins;
                }
                "f" => state.spelling.font = number.unwrap_or(0),
                "strike" | "striked" => state.is_struck = is_on,
                "super" => state.lift = if is_on { 6 } else { 0 },
                "sub" => state.lift = if is_on { -6 } else { 0 },
                "nosupersub" => state.lift = 0,
                "up" => state.lift = number.unwrap_or(6),
                "dn" => state.lift = number.unwrap_or(6).saturating_neg(),
                "ul" | "uldb" => state.is_underlined = is_on,
                "ulnone" => state.is_underlined = false,
                "cf" => state.colours[0] = number.unwrap_or(0),
                "highlight" | "chcbpat" => state.colours[1] = number.unwrap_or(0),
                "v" => state.is_hidden = is_on,
                "deleted" => state.is_deleted = is_on,
                "revised" if is_on => self.story.runs += "<ins/>",
                "page" | "column" => self.story.runs += "<br/>",
                _ => self.story.word(word, number),
            }
        }
        self.run(state);
    }

    /// Writes the text that has gathered.
    fn run(&mut self, state: State) {
        let text = self.decoder.text(state.spelling.font);
        if text.is_empty() {
            return;
        }
        if state.is_deleted {
            return self.story.runs += "<del/>";
        }
        let font = escaped(self.decoder.font_name(state.spelling.font));
        let marks = [
            (state.is_struck, "<strike/>"),
            (state.is_hidden, "<vanish/>"),
            (state.is_underlined, "<u val=\"single\"/>"),
            (state.lift >= 4, "<vertAlign val=\"superscript\"/>"),
            (state.lift <= -4, "<vertAlign val=\"subscript\"/>"),
        ];
        let mut marks: String = marks.iter().filter(|it| it.0).map(|it| it.1).collect();
        for (tag, at) in ["color", "highlight"]
            .into_iter()
            .zip(state.colours)
            .filter(|it| it.1 > 0)
        {
            marks.extend(
                self.colours
                    .get(at as usize)
                    .map(|it| format!("<{tag} val=\"{it}\"/>")),
            );
        }
        self.story.runs += &format!(
            "<r><rPr><rFonts ascii=\"{font}\"/>{marks}</rPr><t>{}</t></r>",
            escaped(&text)
        );
    }

    fn group(&mut self, group: &[Token], state: State) {
        let (word, is_optional) = destination(group);
        let wrapped = |tag: &str, content: String| format!("<{tag}>{content}</{tag}>");
        let element = match word {
            "listtext" | "pntext" => {
                let font = self
                    .decoder
                    .font_name(number(group, "f").unwrap_or(-1))
                    .to_owned();
                let label = escaped(&self.decoder.text_of(group, state.spelling));
                self.story.label = format!(
                    "<listPr><t val=\"{label}\"/><font val=\"{}\"/></listPr>",
                    escaped(&font)
                );
                return;
            }
            "footnote" => {
                let tag = number(group, "ftnalt").map_or("footnote", |_| "endnote");
                wrapped(tag, self.story(group, self.plain))
            }
            "atnauthor" => return self.author = escaped(&self.decoder.plain(group)),
            "annotation" => {
                let (author, text) = (take(&mut self.author), self.story(group, self.plain));
                format!("<annotation type=\"Word.Comment\" author=\"{author}\">{text}</annotation>")
            }
            "header" | "headerl" | "headerr" | "headerf" | "footer" | "footerl" | "footerr"
            | "footerf" => {
                let tag = if word.starts_with('h') { "hdr" } else { "ftr" };
                let margin = wrapped(tag, self.story(group, self.plain));
                return self.margins += &margin;
            }
            "field" => return self.field(group, state),
            "mmath"
                if groups(group, "moMath").is_empty() && groups(group, "moMathPara").is_empty() =>
            {
                PICTURE.into()
            }
            "pict" | "NeXTGraphic" => PICTURE.into(),
            "object" => {
                let class = groups(group, "objclass")
                    .first()
                    .map(|it| self.decoder.plain(it));
                format!(
                    "<object><OLEObject ProgID=\"{}\"/></object>",
                    escaped(&class.unwrap_or_default())
                )
            }
            "shp" | "shpgrp" | "do" => self.shape(group),
            "mmath" => self.equation(group, state),
            // The same twice: for old readers, and then in Unicode.
            "upr" => {
                return groups(group, "ud")
                    .into_iter()
                    .for_each(|it| self.tokens(it, state));
            }
            "shppict" => return self.tokens(group, state),
            "nesttableprops" => {
                let outer = self.story.columns.clone();
                self.tokens(group, state);
                return self.story.columns = outer;
            }
            "fonttbl" | "colortbl" | "stylesheet" | "info" | "nonshppict" | "nonesttables"
            | "xe" | "tc" | "pn" | "listtable" | "listoverridetable" => return,
            _ if is_optional => return,
            _ => return self.tokens(group, state),
        };
        self.story.runs += if state.is_deleted { "<del/>" } else { &element };
    }

    fn field(&mut self, group: &[Token], state: State) {
        let code = groups(group, "fldinst")
            .first()
            .copied()
            .unwrap_or_default();
        let form = groups(code, "formfield")
            .first()
            .map(|form| self.form(form));
        self.story.runs += &format!(
            "<fldChar fldCharType=\"begin\">{}</fldChar>",
            form.unwrap_or_default()
        );
        let code = escaped(&self.decoder.text_of(code, state.spelling));
        self.story.runs +=
            &format!("<instrText>{code}</instrText><fldChar fldCharType=\"separate\"/>");
        for token in group {
            if let Token::Group(result) = token
                && destination(result).0 != "fldinst"
            {
                self.tokens(result, state);
            }
        }
        self.story.runs += "<fldChar fldCharType=\"end\"/>";
    }

    fn form(&mut self, form: &[Token]) -> String {
        /// The result of one that was never changed.
        const UNSET: i32 = 25;
        let about = match form {
            [.., Token::Group(inner)]
                if number(form, "fftype").is_none() && !destination(inner).1 =>
            {
                &inner[..]
            }
            form => form,
        };
        let result = number(about, "ffres")
            .filter(|it| *it != UNSET)
            .or(number(about, "ffdefres"))
            .unwrap_or(0);
        let mut values = |word, tag| -> String {
            let texts = groups(about, word)
                .into_iter()
                .map(|it| escaped(&self.decoder.plain(it)));
            texts
                .map(|text| format!("<{tag} val=\"{text}\"/>"))
                .collect()
        };
        let kind = match number(about, "fftype") {
            Some(1) => format!("<checkBox><checked val=\"{result}\"/></checkBox>"),
            Some(2) => format!(
                "<ddList><result val=\"{result}\"/>{}</ddList>",
                values("ffl", "listEntry")
            ),
            _ => String::new(),
        };
        format!("<ffData>{}{kind}</ffData>", values("ffname", "name"))
    }

    fn shape(&mut self, group: &[Token]) -> String {
        // The rest of it is a copy for old readers.
        let own = groups(group, "shpinst").first().copied().unwrap_or(group);
        let mut content = String::new();
        for text in ["shptxt", "dptxbxtext"]
            .into_iter()
            .flat_map(|word| groups(own, word))
        {
            content += &format!(
                "<txbxContent>{}</txbxContent>",
                self.story(text, self.plain)
            );
        }
        for property in groups(own, "sp") {
            let mut part = |word| {
                groups(property, word)
                    .first()
                    .map(|it| self.decoder.plain(it))
                    .unwrap_or_default()
            };
            match part("sn").trim() {
                "pib" => content += "<imagedata/>",
                "gtextUNICODE" => {
                    content += &format!("<textpath string=\"{}\"/>", escaped(&part("sv")))
                }
                _ => {}
            }
        }
        format!("<pict>{content}</pict>")
    }

    /// Each group of an equation is named as its element is, with an `m` in front.
    fn equation(&mut self, group: &[Token], state: State) -> String {
        let tag = destination(group).0.strip_prefix('m').unwrap_or_default();
        let inner = |this: &mut Self| -> String {
            let part = |token: &Token| match token {
                Token::Group(inner) => this.equation(inner, state),
                _ => String::new(),
            };
            group.iter().map(part).collect()
        };
        match tag {
            "mathPict" => String::new(),
            _ if number(group, "mr").is_some() && groups(group, "me").is_empty() => {
                format!(
                    "<t>{}</t>",
                    escaped(&self.decoder.text_of(group, state.spelling))
                )
            }
            "chr" | "begChr" | "endChr" | "sepChr" | "type" => {
                format!(
                    "<{tag} val=\"{}\"/>",
                    escaped(self.decoder.text_of(group, state.spelling).trim())
                )
            }
            "" | "math" => inner(self),
            tag => format!("<{tag}>{}</{tag}>", inner(self)),
        }
    }
}

/// XML has no way to hold a control character.
fn escaped(text: &str) -> String {
    let is_allowed = |it: &char| {
        (*it >= ' ' || *it == '\t' || *it == '\n') && !matches!(it, '\u{FFFE}' | '\u{FFFF}')
    };
    let text: String = text.chars().filter(is_allowed).collect();
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
