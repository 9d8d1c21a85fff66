use super::{assert_bodies, assert_file};
use crate::code::Language::CSharp;

#[test]
fn members_keep_their_attributes_and_accessors() {
    let source = "
        namespace Game;
        public partial class Gun : Net.Behaviour<Gun>, IFires {
            [field: SerializeField] AudioSource Source { get; private set; } = new();
            [Mirror.SyncVarAttribute(hook = nameof(OnAmmo))] int ammo;
            public event Action Fired;
            bool Mine => IsOwner;
            int Hp { get => hp; set { hp = value; } }
            Gun(int a) : base(a) { void Local() { Go(); } }
        #if UNITY_EDITOR
            [Rpc(SendTo.Everyone)] void A(int x = 1, params AudioClip[] c) => source?.Play(x);
        #endif
            interface IInner { void B(); }
        }";
    let lines = [
        "@public @partial class Gun < Behaviour < IFires",
        "@SerializeField Source: AudioSource = new AudioSource()",
        "@SyncVar(hook: 'OnAmmo') ammo: int",
        "@public @event Fired: Action",
        "Mine: bool",
        "Hp: int",
        "fn get:Mine(): bool {return IsOwner}",
        "fn get:Hp(): int {return hp}",
        "fn set:Hp(value: int) {hp = value}",
        "fn Gun(a: int) {SUPER(a)}",
        "fn Local() {Go()}",
        "@Rpc(SendTo.Everyone) fn A(x: int = 1, c: AudioClip) {source.Play(x)}",
        "class IInner",
        "fn B()",
    ];
    assert_file(CSharp, source, &lines);
}

#[test]
fn patterns_and_out_arguments_declare_locals() {
    assert_bodies(
        CSharp,
        &[
            (
                "if (x is Pawn p && y is not null) p.Go();",
                "let p: Pawn = (x as Pawn); if (p && (y != Null)) {p.Go()}",
            ),
            (
                "if (a) A(); else if (Get(out Foo s)) s!.B();",
                "if a {A()} else {let s: Foo; if Get(s) {s.B()}}",
            ),
            (
                "switch (k) { case K.A: case K.B: A(); break; case Foo f when f.Ok: return; default: C(); break; }",
                "if ((k == K.A) || (k == K.B)) {A()} else {let f: Foo = (k as Foo); if (f && f.Ok) {return} else {C()}}",
            ),
            (
                "c = k switch { 1 or 2 => a, > 3 => b, _ => null };",
                "c = (((k == 1) || (k == 2)) ? a : ((3 < k) ? b : Null))",
            ),
        ],
    );
}

#[test]
fn expressions_keep_each_call_once() {
    assert_bodies(
        CSharp,
        &[
            ("(a ?? b).Play();", "((a != Null) ? a : b).Play()"),
            ("x = A() ?? b;", "x = (~() ? A() : b)"),
            ("Get<Foo>()?.all?[0].Go(volume: 1f);", "Get<Foo>().all[0].Go(volume: 1)"),
            (
                "E += () => Go(); E -= delegate { Go(); };",
                "E += fn () {return Go()}; E = ~(fn () {Go()})",
            ),
            ("yield return new Wait(1) { A = 2 }; yield break;", "new Wait(1, A: 2); return"),
            ("Log($\"a{F()}\" + 2 * b);", "Log(~(F(), b))"),
        ],
    );
}

#[test]
fn blocks_are_inlined_and_handlers_are_conditional() {
    assert_bodies(
        CSharp,
        &[
            (
                "try { await A(); } catch (E) { return; } finally { B(); }",
                "A(); if ~() {return}; B()",
            ),
            ("using (var r = Open()) lock (r) { r.Go(); }", "let r = Open(); r.Go()"),
            ("foreach (Foo s in all) s.Go();", "loop {let s: Foo = all[~()]; s.Go()}"),
            (
                "#region Don't /*\n#if !UNITY_SERVER\nA();\n#endif\n#endregion",
                "if !UNITY_SERVER {A()}",
            ),
        ],
    );
}
