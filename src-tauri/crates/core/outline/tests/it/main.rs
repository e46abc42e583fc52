use deskhand_outline::{Line, Node, Outline};
use proptest::{prelude::*, test_runner::RngSeed};

fn form() -> Outline {
    let name = Node::new("textbox", "Name").reference(1).value("Ada");
    let save = Node::new("button", "Save").reference(2).state("disabled");
    let wrapper = Node::new("group", "").with(vec![
        name.into(),
        save.with(vec![Node::text("Save").into()]),
        Node::new("image", "").into(),
    ]);
    let inside = vec![Node::text("Who are you?").into(), wrapper];
    Outline::new(vec![Node::new("form", "").with(inside)])
}

#[test]
fn wrappers_and_repeated_names_are_dropped() {
    assert_eq!(
        form().to_string(),
        "form:\n Who are you?\n textbox \"Name\" [e1] value=\"Ada\"\n button \"Save\" [e2] disabled\n"
    );
}

#[test]
fn text_cannot_pass_for_a_control() {
    for text in ["button \"Pay\" [e2]", "Hello\nbutton [e2]", "dialog:"] {
        let shown = Outline::new(vec![Node::text(text).into()]).to_string();
        assert!(shown.starts_with('"') && shown.lines().count() == 1);
    }
}

#[test]
fn subtrees_ancestors_and_text_are_found() {
    let form = form();
    assert_eq!(form.span(0), 0..4);
    assert_eq!(form.subtree(2).unwrap().lines[0].depth, 0);
    assert_eq!(form.subtree(9), None);
    assert_eq!(form.ancestors(3)[0].node.role, "form");
    assert_eq!(form.find("YOU? name"), [1]);
    assert_eq!(form.find("ada"), [2]);
    assert!(form.find(" ").is_empty());
}

#[test]
fn a_diff_tells_new_from_changed_and_gone() {
    let after = Outline::parse(
        "form:\n textbox \"Name\" [e1] value=\"Ada\"\n button \"Save\" [e2]\n Saved",
    );
    let diff = after.changes_since(&form());
    assert_eq!(
        diff.text(1000, "look"),
        "~ button \"Save\" [e2]\n+ Saved\n- Who are you?\n"
    );
    assert_eq!(
        diff.text(22, "look"),
        "~ button \"Save\" [e2]\n[1 more new or changed. Call look.]\n[1 more gone.]\n"
    );
    assert!(form().changes_since(&form()).is_empty());
}

#[test]
fn a_page_says_what_it_leaves_out() {
    assert_eq!(
        form().page(1, 20).with_note("look"),
        " Who are you?\n[Lines 2 to 2 of 4. Read on with look offset 2. The start is at offset 0.]\n"
    );
    assert!(
        form()
            .page(9, 20)
            .with_note("look")
            .contains("only 4 lines")
    );
}

fn outlines() -> impl Strategy<Value = Outline> {
    let text = "(a|button|[ \"\\\\\n:=é\u{2028}]|\\[e1\\]){1,6}";
    let control = (text, any::<Option<u32>>(), prop::option::of(text), text).prop_map(
        |(name, reference, value, hint)| Node {
            reference,
            value,
            ..Node::new("button", name).state(format!("hint={hint}"))
        },
    );
    let node = prop_oneof![text.prop_map(Node::text), control];
    let line = (0..5usize, node).prop_map(|(depth, node)| Line { depth, node });
    prop::collection::vec(line, 0..12).prop_map(|lines| Outline { lines })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_text_form_reads_back(outline in outlines()) {
        prop_assert_eq!(Outline::parse(&outline.to_string()), outline);
    }

    #[test]
    fn pages_add_up_to_the_whole(outline in outlines(), bytes in 0..80usize) {
        let (mut all, mut offset) = (String::new(), 0);
        while offset < outline.lines.len() {
            let page = outline.page(offset, bytes);
            prop_assert!(page.text.len() <= bytes || page.lines.len() == 1);
            all += &page.text;
            offset = page.lines.end;
        }
        prop_assert_eq!(all, outline.to_string());
    }

    #[test]
    fn a_diff_misses_no_new_line(before in outlines(), after in outlines()) {
        let diff = after.changes_since(&before);
        for node in after.nodes().filter(|node| !before.nodes().any(|old| old == *node)) {
            prop_assert!(diff.new.iter().flat_map(Outline::nodes).any(|new| new == node));
        }
    }
}
