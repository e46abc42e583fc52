use deskhand_protocol::Status;
use deskhand_tool::Answer;
use serde_json::json;

use crate::{Desk, assert_says};

const RUBY: &str = "raise 'ran'\nmodule Shop\n  class Cart < Base\n    # Not a method: def fake\n    LIMIT = 5\n    attr_reader :items\n    def add(item, count = 1) # note\n      \"def nope\"\n    end\n    def self.build; end\n  end\nend\n";

#[tokio::test]
async fn each_language_gives_its_definitions_with_their_lines() {
    let python = "MAX = 3\n@cache\nasync def load(path: str,\n               mode='r') -> bytes:\n    def inner(): pass\nclass Cart(Base):\n    size: int\n    def add(self): pass\n";
    let javascript = "export const LIMIT = 5;\nexport const add = async (a, b) => {\n  const local = 1;\n};\nclass Cart extends Base {\n  #items = [];\n  static build() {}\n}\nfunction* walk() { return <b/>; }\n";
    let typescript = "export interface Item {\n  price(): number;\n}\ntype Id = string;\nenum Size { S }\nnamespace Shop {\n  export function open<T>(a: T): void {}\n}\n";
    let rust = "pub struct Cart<T>(T);\nimpl<T> Clone for Cart<T> {\n    fn clone(&self) -> Self { todo!() }\n}\nmod inner {\n    pub const N: u8 = 1;\n    fn free() {}\n}\ntrait Priced { fn price(&self); }\n";
    let cases = [
        (
            "a.rb",
            RUBY,
            "  2-12 module Shop\n    3-11 class Cart < Base\n      5 LIMIT = 5\n      6 attr_reader :items\n      7-9 def add(item, count = 1)\n      10 def self.build; end",
            "module class constant attribute method method",
        ),
        (
            "a.py",
            python,
            "  1 MAX = 3\n  3-5 async def load(path: str, mode='r') -> bytes\n  6-8 class Cart(Base)\n    7 size: int\n    8 def add(self)",
            "constant function class attribute method",
        ),
        (
            "a.jsx",
            javascript,
            "  1 LIMIT = 5\n  2-4 add = async (a, b) =>\n  5-8 class Cart extends Base\n    6 #items = []\n    7 static build()\n  9 function* walk()",
            "constant function class attribute method function",
        ),
        (
            "a.TS",
            typescript,
            "  1-3 interface Item\n    2 price(): number\n  4 type Id = string\n  5 enum Size\n  6-8 namespace Shop\n    7 function open<T>(a: T): void",
            "interface method type enum module function",
        ),
        (
            "a.rs",
            rust,
            "  1 pub struct Cart<T>\n  2-4 impl<T> Clone for Cart<T>\n    3 fn clone(&self) -> Self\n  5-8 mod inner\n    6 pub const N: u8 = 1\n    7 fn free()\n  9 trait Priced\n    9 fn price(&self)",
            "struct impl method module constant function trait method",
        ),
    ];
    let desk = Desk::with(&[]);
    for (name, code, expected, kinds) in cases {
        for saved in [
            code.to_owned(),
            format!("\u{FEFF}{}", code.replace('\n', "\r\n")),
        ] {
            desk.put(name, saved);
            let outcome = desk.ok("code_outline", json!({ "path": name })).await;
            assert_eq!(outcome.text, format!("{name}\n{expected}"));
            let symbols = outcome.data["symbols"].as_array().unwrap();
            assert_eq!(
                symbols
                    .iter()
                    .map(|it| it["kind"].as_str().unwrap())
                    .collect::<Vec<_>>()
                    .join(" "),
                kinds
            );
        }
    }
    assert_eq!(desk.questions(), []);
}

#[tokio::test]
async fn a_folder_is_searched_and_bad_files_are_named() {
    let deep = format!(
        "x = {}1{}\ndef after(): pass\n",
        "[".repeat(20_000),
        "]".repeat(20_000)
    );
    let desk = Desk::with(&[
        ("lib/a.rb", RUBY),
        ("private/b.rb", RUBY),
        ("broken.py", "def add(): pass\n\nclass (:\n"),
        ("deep.py", &deep),
        ("notes.md", ""),
    ]);
    desk.deny("read(private)");
    let found = desk
        .ok(
            "code_outline",
            json!({ "path": ".", "kind": "method", "query": "AD" }),
        )
        .await;
    assert_eq!(
        found.text,
        "lib/a.rb\n  7-9 def add(item, count = 1) (in Shop::Cart)"
    );
    assert_says(
        &desk
            .ok("code_outline", json!({ "path": "broken.py" }))
            .await
            .text,
        "1 def add()\n[Line 3 could not be parsed",
    );
    assert_says(
        &desk
            .ok("code_outline", json!({ "path": "deep.py" }))
            .await
            .text,
        "2 def after()",
    );
    desk.fails("code_outline", json!({ "path": "notes.md" }), "is not Ruby")
        .await;
    desk.fails(
        "code_outline",
        json!({ "path": "absent.rb" }),
        "does not exist",
    )
    .await;
    desk.answer_with(|_| Answer::Deny(String::new()));
    desk.put("../outside.rb", RUBY);
    assert_eq!(
        desk.call("code_outline", json!({ "path": "../outside.rb" }))
            .await
            .status,
        Status::Denied
    );
}
