//! Which layout each slide gets, and what goes where on it.

use deskhand_documents::write::draft::Span;

use super::{
    flow::{Content, Flow, Part, Placed, STEPS},
    frame::{Area, Level},
    layouts::{Holder, Layout, Purpose},
    outline::{Item, Role, Topic},
    ruler::Ruler,
};

/// In points, on a slide of the usual height.
const LEAST_TITLE: f32 = 18.0;
const USUAL_HEIGHT: f32 = 540.0;

pub(super) struct Page<'a> {
    pub layout: &'a Layout,
    pub purpose: Purpose,
    pub title: Vec<Span>,
    pub title_scale: f32,
    pub placed: Vec<Placed<'a>>,
}

pub(super) struct Composer<'a> {
    pub layouts: &'a [Layout],
    /// The layout whose design the new slides should share.
    pub model: Option<&'a Layout>,
    pub slide: Area,
    pub ruler: &'a mut Ruler,
}

/// Errors are whole sentences.
impl<'a> Composer<'a> {
    pub fn pages(&mut self, topic: &'a Topic, is_first: bool) -> Result<Vec<Page<'a>>, String> {
        let named = topic
            .layout
            .as_deref()
            .map(|it| self.named(it))
            .transpose()?;
        if topic.is_divider {
            let purpose = if is_first {
                Purpose::Cover
            } else {
                Purpose::Section
            };
            if let Some(page) = named
                .or(self.best(purpose))
                .and_then(|it| self.divider(it, topic))
            {
                return Ok(vec![Page { purpose, ..page }]);
            }
        }
        let usual = named.or(self.best(Purpose::Content));
        let usual = usual.ok_or("No layout has a place for a title. Use another template.")?;
        let parts: Vec<Part> = topic.items.iter().map(Part::of).collect();
        let (layout, slides) = match parts.is_empty() {
            true => (
                named.or(self.best(Purpose::TitleOnly)).unwrap_or(usual),
                vec![Vec::new()],
            ),
            false => self.arrange(&parts, usual, named.or(self.best(Purpose::Columns)))?,
        };
        let count = slides.len();
        let page = |(at, placed): (usize, _)| {
            let mut title = topic.title.clone();
            title.extend((count > 1).then(|| Span::plain(format!(" ({}/{count})", at + 1))));
            let page = self.page(layout, title, placed);
            page.ok_or_else(|| {
                "The title is too long for its place, even in small letters. Shorten it.".into()
            })
        };
        slides.into_iter().enumerate().map(page).collect()
    }

    fn named(&self, name: &str) -> Result<&'a Layout, String> {
        let titled = self
            .layouts
            .iter()
            .filter(|it| it.holder("title").is_some());
        let found = titled.filter(|it| it.name.trim().to_lowercase() == name.to_lowercase());
        (found.min_by_key(|it| self.is_foreign(it))).ok_or_else(|| {
            format!(
                "No layout with a title is named “{name}”. There are: {}.",
                names(self.layouts)
            )
        })
    }

    fn is_foreign(&self, layout: &Layout) -> bool {
        (self.model.or(self.layouts.first())).is_some_and(|it| it.master.part != layout.master.part)
    }

    fn best(&self, purpose: Purpose) -> Option<&'a Layout> {
        let ranked = self.layouts.iter().filter_map(|it| {
            let misfit = it.misfit(purpose, self.slide)?;
            let is_model = self.model.is_some_and(|model| model.part == it.part);
            // Some templates keep their title slide under a master of its own.
            let is_needed = matches!(purpose, Purpose::Cover | Purpose::Content);
            let rank = match self.is_foreign(it) {
                true => is_needed.then_some(misfit + 35)?,
                false if is_model && misfit < 30 => 0,
                false => misfit,
            };
            Some((rank, it))
        });
        ranked.min_by_key(|it| it.0).map(|it| it.1)
    }

    pub fn zoom(&self) -> f32 {
        self.slide.height / USUAL_HEIGHT
    }

    fn page(
        &mut self,
        layout: &'a Layout,
        title: Vec<Span>,
        placed: Vec<Placed<'a>>,
    ) -> Option<Page<'a>> {
        let holder = layout.holder("title")?;
        let title_scale = self.scale(
            holder,
            &[(holder.frame.levels[0].clone(), &title)],
            LEAST_TITLE,
        )?;
        Some(Page {
            layout,
            purpose: Purpose::Content,
            title,
            title_scale,
            placed,
        })
    }

    /// At which a title or a subtitle fits its place.
    fn scale(&mut self, holder: &Holder, text: &[(Level, &[Span])], least: f32) -> Option<f32> {
        let (frame, (across, down)) = (&holder.frame, holder.frame.padding());
        let (width, least) = (
            frame.area.width - across,
            frame.least_scale(least * self.zoom()),
        );
        let mut scales = (0..=8)
            .map(|step| 1.0 - step as f32 * 0.05)
            .filter(|it| *it >= least - 0.01);
        scales.find(|scale| {
            let (mut lines, mut height, mut is_whole) = (0, down, true);
            for (level, spans) in text {
                lines += level.lines(spans, width, *scale, self.ruler);
                height += level.height(spans, width, *scale, self.ruler);
                is_whole &= self.ruler.widths(spans, &level.face).0 * level.size * scale <= width;
            }
            // Some designs draw the box lower than one line.
            is_whole && (lines == 1 || height <= frame.area.height + 1.0)
        })
    }

    fn divider(&mut self, layout: &'a Layout, topic: &'a Topic) -> Option<Page<'a>> {
        let mut placed = Vec::new();
        if let [Item::Text(text)] = &topic.items[..] {
            let holder = layout.body();
            let looks: Vec<_> = text
                .iter()
                .map(|it| (holder.frame.look(it), &it.spans[..]))
                .collect();
            let content = Content::Text(text, self.scale(holder, &looks, 12.0)?);
            placed.push(Placed {
                holder,
                area: holder.frame.area,
                content,
            });
        }
        self.page(layout, topic.title.clone(), placed)
    }

    fn flow<'p>(&self, parts: &'p [Part<'a>], holder: &'a Holder, mut area: Area) -> Flow<'a, 'p> {
        // Some designs draw a placeholder only as high as its prompt, and leave the room under it free.
        if area.height < self.slide.height * 0.3 && !parts.iter().all(Part::is_caption) {
            area.height = area.height.max(self.slide.height * 0.88 - area.y);
        }
        area.height = area.height.min(self.slide.height - area.y);
        Flow {
            parts,
            holder,
            area,
            zoom: self.zoom(),
        }
    }

    fn arrange(
        &mut self,
        parts: &[Part<'a>],
        usual: &'a Layout,
        double: Option<&'a Layout>,
    ) -> Result<(&'a Layout, Vec<Vec<Placed<'a>>>), String> {
        let flow = self.flow(parts, usual.body(), usual.body().frame.area);
        let beside =
            |this: &mut Self, halves: [Vec<Part<'a>>; 2]| this.beside(&halves, usual, double);
        let single = (halves(parts).and_then(|it| beside(self, it)))
            .or_else(|| Some((usual, flow.single(STEPS, self.ruler)?)))
            .or_else(|| match *parts {
                [left, right] if !left.is_caption() && !right.is_caption() => {
                    beside(self, [vec![left], vec![right]])
                }
                _ => None,
            });
        match single {
            Some((layout, placed)) => Ok((layout, vec![placed])),
            None => Ok((usual, flow.continued(self.ruler)?)),
        }
    }

    fn beside(
        &mut self,
        halves: &[Vec<Part<'a>>; 2],
        usual: &'a Layout,
        double: Option<&'a Layout>,
    ) -> Option<(&'a Layout, Vec<Placed<'a>>)> {
        let body = usual.body();
        let (layout, places) = match double.and_then(|it| Some((it, it.columns()?))) {
            Some((layout, holders)) => (layout, holders.map(|it| (it, it.frame.area))),
            None => (
                usual,
                [0, 1].map(|at| (body, body.frame.area.column(at, 2))),
            ),
        };
        let mut placed = Vec::new();
        for (parts, (holder, area)) in halves.iter().zip(places) {
            placed.extend(self.flow(parts, holder, area).single(STEPS, self.ruler)?);
        }
        // Two texts side by side have letters of one size.
        if let [
            Placed {
                content: Content::Text(_, left),
                ..
            },
            Placed {
                content: Content::Text(_, right),
                ..
            },
        ] = &mut placed[..]
        {
            (*left, *right) = (left.min(*right), left.min(*right));
        }
        Some((layout, placed))
    }
}

/// What is better side by side: one picture or chart and the rest, or the texts under two small headings.
fn halves<'a>(parts: &[Part<'a>]) -> Option<[Vec<Part<'a>>; 2]> {
    if let [Part::Text(text)] = parts {
        let headings: Vec<usize> = (0..text.len())
            .filter(|at| text[*at].role == Role::Heading)
            .collect();
        let [0, second] = headings[..] else {
            return None;
        };
        return Some([&text[..second], &text[second..]].map(|it| vec![Part::Text(it)]));
    }
    let (visuals, rest): (Vec<Part>, Vec<Part>) =
        parts.iter().partition(|it| matches!(it, Part::Visuals(_)));
    if !matches!(visuals[..], [Part::Visuals([_])]) || rest.iter().all(Part::is_caption) {
        return None;
    }
    let at = parts.iter().position(|it| matches!(it, Part::Visuals(_)))?;
    Some(match at {
        0 => [visuals, rest],
        // What follows it stays under it, and so the order is kept.
        _ => [parts[..at].to_vec(), parts[at..].to_vec()],
    })
}

/// Of those that a slide can ask for.
pub(super) fn names(layouts: &[Layout]) -> String {
    let mut names: Vec<&str> = Vec::new();
    for layout in layouts.iter().filter(|it| it.holder("title").is_some()) {
        if !names.contains(&layout.name.trim()) {
            names.push(layout.name.trim());
        }
    }
    deskhand_tool::shortened(&names.join(", "), 600)
}
