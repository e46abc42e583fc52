//! The fields of one record, in turn. Past its end, each is zero.

use encoding_rs::Encoding;

use crate::sheets::Address;

#[derive(Clone)]
pub(super) struct Fields<'a> {
    rest: &'a [u8],
    /// An XLS record that is too long goes on in others.
    more: &'a [&'a [u8]],
}

impl<'a> Fields<'a> {
    pub fn new(first: &'a [u8], more: &'a [&'a [u8]]) -> Self {
        Self { rest: first, more }
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty() && self.more.is_empty()
    }

    fn go_on(&mut self) {
        if let ([], [next, more @ ..]) = (self.rest, self.more) {
            (self.rest, self.more) = (next, more);
        }
    }

    /// No more than are left in this piece.
    fn take(&mut self, count: usize) -> &'a [u8] {
        self.go_on();
        let (taken, rest) = self.rest.split_at(count.min(self.rest.len()));
        self.rest = rest;
        taken
    }

    pub fn skip(&mut self, mut count: usize) -> &mut Self {
        while count > 0 && !self.is_empty() {
            count -= self.take(count).len();
        }
        self
    }

    pub fn u8(&mut self) -> u8 {
        self.take(1).first().copied().unwrap_or(0)
    }

    pub fn u16(&mut self) -> u16 {
        u16::from_le_bytes([self.u8(), self.u8()])
    }

    pub fn u32(&mut self) -> u32 {
        u32::from(self.u16()) | u32::from(self.u16()) << 16
    }

    /// Two rows and two columns, each as `number` reads it.
    pub fn area<T: Into<u32>>(&mut self, number: fn(&mut Self) -> T) -> (Address, Address) {
        let [top, bottom, left, right] = [(); 4].map(|()| number(self).into());
        let corner = |row, column| Address { row, column };
        (corner(top, left), corner(bottom, right))
    }

    /// Each piece that they run on into starts by saying whether its characters are wide.
    pub fn characters(&mut self, count: usize, mut is_wide: bool) -> String {
        let mut units = Vec::new();
        while units.len() < count && !self.is_empty() {
            if self.rest.is_empty() {
                is_wide = self.u8() & 1 != 0;
            }
            let width = 1 + usize::from(is_wide);
            let bytes = self
                .take((count - units.len()).saturating_mul(width))
                .chunks_exact(width);
            units.extend(bytes.map(|it| {
                it.iter()
                    .rfold(0, |unit, byte| unit << 8 | u16::from(*byte))
            }));
        }
        let text = String::from_utf16_lossy(&units);
        text.split('\0').next().unwrap_or_default().into()
    }

    /// In the code page that workbooks had until 1997, or else after a byte that gives its width.
    pub fn text(&mut self, count: usize, code_page: Option<&'static Encoding>) -> String {
        match code_page {
            Some(encoding) => encoding
                .decode(self.take(count))
                .0
                .trim_end_matches('\0')
                .into(),
            None => {
                let is_wide = self.u8() & 1 != 0;
                self.characters(count, is_wide)
            }
        }
    }

    /// UTF-16 after its length.
    pub fn wide_text(&mut self) -> String {
        match self.u32() {
            u32::MAX => String::new(),
            count => self.characters(count as usize, true),
        }
    }
}
