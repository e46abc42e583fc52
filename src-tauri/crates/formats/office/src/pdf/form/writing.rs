//! Writing values and their looks as an update at the file's end, so that all before stays as it is.

use deskhand_documents::child::Failure;
use lopdf::{Dictionary, Document, IncrementalDocument, Object, ObjectId, dictionary, text_string};

use super::{
    Settings,
    fields::{self, Field, Kind, OFF, Setting, on_state},
    looks::{self, Frame},
    refusal, scripts,
};
use crate::{
    Result,
    fill::Value,
    pdf::file::{self, Node},
};

struct Update<'a> {
    old: &'a Document,
    new: Document,
}

impl Update<'_> {
    fn object(&mut self, id: Option<ObjectId>) -> Result<&mut Dictionary> {
        let id = id.ok_or_else(file::unconfirmed)?;
        let old = self.old.get_object(id).map_err(Failure::damaged)?;
        let new = self.new.objects.entry(id).or_insert_with(|| old.clone());
        new.as_dict_mut().map_err(Failure::damaged)
    }

    fn form(&mut self) -> Result<&mut Dictionary> {
        let root = Node::root(self.old);
        if let id @ Some(_) = root.at("AcroForm").id {
            return self.object(id);
        }
        let form = self.object(root.id)?.get_mut(b"AcroForm");
        form.and_then(Object::as_dict_mut).map_err(Failure::damaged)
    }

    fn set_value(&mut self, field: &Field, setting: &Setting) -> Result<()> {
        let texts = field
            .stored(setting)
            .into_iter()
            .map(|it| text_string(&it.replace('\n', "\r")));
        let value = match (setting, &Vec::from_iter(texts)[..]) {
            (Setting::State(state), _) => Object::Name(state.clone()),
            (_, []) => text_string(""),
            (_, [only]) => only.clone(),
            (_, several) => several.to_vec().into(),
        };
        let own = field
            .widgets
            .iter()
            .filter(|it| it.has("V"))
            .filter_map(|it| it.id);
        for id in own.chain(field.holders()) {
            let holder = self.object(Some(id))?;
            holder.set("V", value.clone());
            // The old value with its formatting, which Acrobat would prefer.
            holder.remove(b"RV");
            holder.remove(b"I");
            if let (Setting::Options(chosen), Kind::List) = (setting, field.kind) {
                holder.set(
                    "I",
                    Vec::from_iter(chosen.iter().map(|it| Object::Integer(*it as i64))),
                );
            }
        }
        Ok(())
    }

    fn set_state(&mut self, field: &Field, state: &[u8]) -> Result<()> {
        for widget in &field.widgets {
            let looks = Frame::of(*widget).and_then(|it| it.button(field.kind, &mut self.new));
            let (on, new) = (on_state(*widget).unwrap_or(b"Yes"), self.object(widget.id)?);
            new.set(
                "AS",
                Object::Name(if on == state { on } else { OFF }.into()),
            );
            looks.into_iter().for_each(|it| new.set("AP", it));
        }
        Ok(())
    }

    /// A file whose table of objects had to be mended cannot be added to.
    fn saved(self, bytes: &[u8], is_signed: bool) -> Result<Vec<u8>> {
        let Self { old, mut new } = self;
        for key in ["XRefStm", "DecodeParms", "Filter"] {
            new.trailer.remove(key.as_bytes());
        }
        if old.xref_recovery.is_none() && old.xref_start != 0 && bytes.starts_with(b"%PDF-") {
            let (mut both, mut all) = (
                IncrementalDocument::create_from(bytes.into(), old.clone()),
                Vec::new(),
            );
            both.new_document = new;
            both.save_to(&mut all).map_err(Failure::damaged)?;
            return Ok(all);
        }
        if is_signed {
            return Err(Failure::damaged(
                "it is signed, and mending it would destroy the signature",
            ));
        }
        file::require_whole(old)?;
        for (id, object) in &old.objects {
            new.objects.entry(*id).or_insert_with(|| object.clone());
        }
        new.version.clone_from(&old.version);
        new.trailer.remove(b"Prev");
        new.prune_objects();
        file::saved(new, Some(old))
    }
}

pub(super) fn write(
    bytes: &[u8],
    old: &Document,
    fields: &[Field],
    settings: &Settings,
    is_signed: bool,
    warnings: &mut Vec<String>,
) -> Result<Vec<u8>> {
    let (mut update, root) = (
        Update {
            old,
            new: Document::new_from_prev(old),
        },
        Node::root(old),
    );
    // Such a form has each viewer draw all fields, which few do well. So they are all drawn here.
    let draws_all = root.at("AcroForm").at("NeedAppearances").is_true() && !is_signed;
    let (mut looks, mut owners) = (Vec::new(), Vec::new());
    for (at, field) in fields.iter().enumerate() {
        let setting = match settings.get(&at) {
            Some(setting) => update.set_value(field, setting).map(|()| setting.clone())?,
            None if draws_all && field.kind != Kind::Signature => shown(field),
            None => continue,
        };
        if let Setting::State(state) = &setting {
            update.set_state(field, state)?;
            continue;
        }
        let lacks =
            |it: &&Node| field.kind != Kind::Button || it.at("AP").at("N").content().is_none();
        for frame in field
            .widgets
            .iter()
            .filter(lacks)
            .filter_map(|it| Frame::of(*it))
        {
            let (look, first) = frame.look(field, &setting);
            if let Some(first) = first {
                update.object(frame.widget.id)?.set("TI", first as i64);
            }
            looks.push(look);
            owners.push((at, frame.widget.id));
        }
    }
    let mut faults = Vec::new();
    for ((at, widget), (look, fault)) in
        owners.into_iter().zip(looks::draw(looks, &mut update.new)?)
    {
        update
            .object(widget)?
            .set("AP", dictionary! { "N" => look });
        let fault = fault.filter(|_| {
            settings.contains_key(&at) && !matches!(settings[&at], Setting::Options(_))
        });
        faults.extend(fault.map(|why| format!("In \"{}\", {why}", fields[at].name())));
    }
    faults.dedup();
    if !faults.is_empty() {
        return Err(refusal(&faults));
    }
    if draws_all {
        update.form()?.remove(b"NeedAppearances");
    }
    if root.at("AcroForm").has("XFA") {
        if is_signed {
            return Err(Failure::Invalid(
                "is a signed XFA form, which only Adobe Reader can fill in.".into(),
            ));
        }
        update.form()?.remove(b"XFA");
        // Adobe's grant of extra rights to Reader, which would now fail its check.
        update.object(root.id)?.remove(b"Perms");
        warnings.push("The form's second, XFA version is taken out, as Adobe Reader would show that one without the values. Its scripts go with it, so totals do not calculate themselves.".into());
    }
    if is_signed {
        warnings.push("The form is signed. The signature covers it as it was, and viewers will say that it was filled in since.".into());
    }
    let bytes = update.saved(bytes, is_signed)?;
    let read = Document::load_mem(&bytes).map_err(|_| file::unconfirmed())?;
    let found = fields::all(&read);
    let holds = |at: usize| {
        let (field, text) = (&fields[at], |it: Vec<String>| {
            it.join("\n").replace('\r', "\n")
        });
        let wanted = settings
            .get(&at)
            .cloned()
            .unwrap_or_else(|| field.current());
        text(found[at].stored(&found[at].current())) == text(field.stored(&wanted))
    };
    match found.len() == fields.len() && (0..fields.len()).all(holds) {
        true => Ok(bytes),
        false => Err(file::unconfirmed()),
    }
}

/// What a field that is not filled in shows.
fn shown(field: &Field) -> Setting {
    let drawn = field
        .widgets
        .iter()
        .map(|it| it.at("AS").bytes())
        .find(|it| !it.is_empty() && *it != OFF);
    match (field.current(), drawn) {
        (Setting::State(_), Some(drawn)) if !field.get("V").exists() => {
            Setting::State(drawn.into())
        }
        (Setting::Text { shown, .. }, _) => {
            let value = Value {
                number: scripts::number(&shown),
                ..Default::default()
            };
            scripts::formatted(&field.script("F"), &value, &shown).unwrap_or(Setting::plain(shown))
        }
        (other, _) => other,
    }
}
