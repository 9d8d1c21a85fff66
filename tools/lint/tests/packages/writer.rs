//! A package's header, and the pieces from which its objects are written.

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Layout {
    Ue4_27,
    Ue5_4,
    Ue5_6,
}

impl Layout {
    pub const ALL: [Self; 3] = [Self::Ue4_27, Self::Ue5_4, Self::Ue5_6];
}

#[derive(Default)]
pub struct Buffer(pub Vec<u8>);

impl Buffer {
    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend(bytes);
        self
    }

    pub fn int(&mut self, value: i32) -> &mut Self {
        self.bytes(&value.to_le_bytes())
    }

    pub fn size(&mut self, value: usize) -> &mut Self {
        self.int(value as i32)
    }

    pub fn zeros(&mut self, count: usize) -> &mut Self {
        self.bytes(&vec![0; count])
    }

    pub fn string(&mut self, text: &str) -> &mut Self {
        if text.is_empty() {
            return self.int(0);
        }
        if text.is_ascii() {
            return self.size(text.len() + 1).bytes(text.as_bytes()).zeros(1);
        }
        let wide: Vec<u8> = text.encode_utf16().chain([0]).flat_map(u16::to_le_bytes).collect();
        self.int(-(wide.len() as i32) / 2).bytes(&wide)
    }
}

pub struct Export {
    pub name: String,
    pub class: i32,
    pub parent: i32,
    pub outer: i32,
    pub data: Buffer,
}

/// Objects are referred to as packages do: exports from 1, and imports from -1.
pub struct Writer {
    pub layout: Layout,
    names: Vec<String>,
    /// A class, an outer and a name.
    imports: Vec<(String, i32, String)>,
    exports: Vec<Export>,
    pub soft_paths: Vec<String>,
}

impl Writer {
    pub fn new(layout: Layout) -> Self {
        Self { layout, names: vec![], imports: vec![], exports: vec![], soft_paths: vec![] }
    }

    pub fn is_ue5(&self) -> bool {
        self.layout >= Layout::Ue5_4
    }

    /// As in the engine, a number after the last underscore is kept apart from the name.
    pub fn name(&mut self, name: &str) -> [u8; 8] {
        let numbered = name.rsplit_once('_').and_then(|(stem, digits)| {
            digits
                .parse::<u16>()
                .ok()
                .filter(|n| n.to_string() == digits)
                .map(|n| (stem, u64::from(n) + 1))
        });
        let (stem, number) = numbered.unwrap_or((name, 0));
        (position(&mut self.names, stem.to_owned()) as u64 | number << 32).to_le_bytes()
    }

    /// `path` is whole, as in `/Game/Macros.Macros:IfMine`.
    pub fn import(&mut self, class: &str, path: &str) -> i32 {
        let entry = match path.rsplit_once([':', '.']) {
            Some((outer, name)) => (class.into(), self.import("Object", outer), name.into()),
            None => ("Package".into(), 0, path.into()),
        };
        !(position(&mut self.imports, entry) as i32)
    }

    pub fn add(&mut self, name: &str, class: i32, outer: i32) -> i32 {
        self.exports.push(Export {
            name: name.into(),
            class,
            parent: 0,
            outer,
            data: Buffer::default(),
        });
        self.exports.len() as i32
    }

    /// Adds an object of one of the engine's classes.
    pub fn add_native(&mut self, name: &str, class: &str, outer: i32) -> i32 {
        let class = self.import("Class", &format!("/Script/Engine.{class}"));
        self.add(name, class, outer)
    }

    pub fn export(&mut self, export: i32) -> &mut Export {
        &mut self.exports[export as usize - 1]
    }

    pub fn find(&self, name: &str) -> i32 {
        self.exports.iter().position(|export| export.name == name).expect(name) as i32 + 1
    }

    pub fn finish(mut self) -> Vec<u8> {
        // The first pass adds the tables' own names, and the second finds where each table falls.
        let mut offsets = [0; 5];
        self.header(&mut offsets);
        self.header(&mut offsets);
        let mut package = self.header(&mut offsets);
        self.exports.iter().for_each(|export| package.0.extend(&export.data.0));
        package.0
    }

    fn header(&mut self, offsets: &mut [usize; 5]) -> Buffer {
        let mut out = self.summary(*offsets);
        offsets[0] = out.0.len();
        for name in &self.names {
            out.string(name).zeros(4);
        }
        offsets[1] = out.0.len();
        for path in self.soft_paths.clone() {
            let (package, asset) = path.split_once('.').expect("a whole path");
            out.bytes(&self.name(package)).bytes(&self.name(asset)).string("");
        }
        offsets[2] = out.0.len();
        for (class, outer, name) in self.imports.clone() {
            out.bytes(&self.name("/Script/Engine")).bytes(&self.name(&class)).int(outer);
            out.bytes(&self.name(&name)).bytes(&self.name("None"));
            out.zeros(if self.is_ue5() { 4 } else { 0 });
        }
        offsets[3] = out.0.len();
        let mut offset = offsets[4];
        for index in 0..self.exports.len() {
            let name = self.name(&self.exports[index].name.clone());
            let Export { class, parent, outer, data, .. } = &self.exports[index];
            out.int(*class).int(*parent).int(0).int(*outer).bytes(&name).int(0);
            out.size(data.0.len()).int(0).size(offset).int(0);
            let (before, after) = if self.is_ue5() { (24, 40) } else { (36, 20) };
            out.zeros(before).int((index == 0).into()).zeros(after);
            offset += data.0.len();
        }
        offsets[4] = out.0.len();
        out
    }

    fn summary(&self, [names, soft_paths, imports, exports, end]: [usize; 5]) -> Buffer {
        let mut out = Buffer::default();
        out.bytes(&[0xC1, 0x83, 0x2A, 0x9E]);
        // After the versions come a licensee's version, one custom version and the header's size.
        match self.layout {
            Layout::Ue4_27 => out.int(-7).int(864).int(522).int(0).int(1).zeros(20).size(end),
            Layout::Ue5_4 => {
                out.int(-8).int(864).int(522).int(1012).int(0).int(1).zeros(20).size(end)
            }
            Layout::Ue5_6 => {
                out.int(-9).int(864).int(522).int(1017).int(0).zeros(20).size(end).int(1).zeros(20)
            }
        };
        out.string("None").int(0).size(self.names.len()).size(names);
        if self.is_ue5() {
            out.size(self.soft_paths.len()).size(soft_paths);
        }
        out.string("").zeros(8);
        out.size(self.exports.len()).size(exports).size(self.imports.len()).size(imports);
        out
    }
}

/// Where an item is in a list, to which it is added if it is new.
pub fn position<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}
