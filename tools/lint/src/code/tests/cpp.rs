use super::{assert_bodies, assert_file};
use crate::code::Language::Cpp;

#[test]
fn reflection_macros_become_attributes() {
    let source = r#"
        DECLARE_DELEGATE_OneParam(FOnHit, int32)
        UENUM() enum class EKind : uint8 { A UMETA(DisplayName = "a"), B };
        UCLASS(Abstract)
        class GAME_API AGun : public AActor, public IFires {
            GENERATED_BODY()
            UPROPERTY(ReplicatedUsing = "OnRep_Ammo") int32 Ammo = 3;
            ATTRIBUTE_ACCESSORS(AGun, Ammo)
        public:
            UFUNCTION(Server, Reliable) // Asks to fire.
            virtual void Fire(UPARAM(ref) FVector& At, float Gain = 1.f) override;
            FORCEINLINE static USoundBase* Pick() { return Sounds[0]; }
        protected:
            virtual void Aim() PURE_VIRTUAL(AGun::Aim, );
            TArray<TObjectPtr<USoundBase>> Sounds;
            struct FInner { int A{1}, *B; };
        };"#;
    let lines = [
        "@UCLASS(Abstract) @partial class AGun < AActor < IFires",
        "@UPROPERTY(ReplicatedUsing: OnRep_Ammo) @private Ammo: int32 = 3",
        "@protected Sounds: USoundBase",
        "@UFUNCTION(Server, Reliable) @public @virtual @override fn Fire(At: FVector, Gain: float = 1)",
        "@public @static fn Pick(): USoundBase {return Sounds[0]}",
        "@protected @virtual fn Aim()",
        "@partial class FInner",
        "@public A: int = 1",
        "@public B: int",
    ];
    assert_file(Cpp, source, &lines);
}

#[test]
fn definitions_outside_a_class_find_their_owner() {
    let source = r#"
        namespace Tags { UE_DEFINE_GAMEPLAY_TAG_COMMENT(Hit, "Cue.Hit", "A hit"); }
        AGun::AGun(int Ammo) : Super(Ammo), Ammo(Ammo) {}
        template <class T> void Game::AGun<T>::Fire_Implementation() { Super::Fire(); }
        static float Gain = 2;
        void Free() {}"#;
    let lines = [
        "@partial class AGun",
        "fn AGun(Ammo: int) {SUPER(Ammo); This.Ammo = Ammo}",
        "fn Fire_Implementation() {SUPER.Fire()}",
        "@partial class",
        "@static Gain: float = 2",
        "Hit = 'Cue.Hit'",
        "fn Free() {}",
    ];
    assert_file(Cpp, source, &lines);
}

#[test]
fn locals_keep_their_class_and_constructor() {
    assert_bodies(
        Cpp,
        &[
            ("FParams P;", "let P: FParams"),
            ("FParams P(Context);", "let P: FParams = new FParams(Context)"),
            ("FParams P(Get(A), B);", "let P: FParams = new FParams(Get(A), B)"),
            ("FVector V(1, 2, -3);", "let V: FVector = new FVector(1, 2, -3)"),
            ("USound* S{nullptr};", "let S: USound = Null"),
            (
                "if (auto* P = Cast<APawn>(O)) P->Go(TEXT(\"x\"));",
                "let P = (O as APawn); if P {P.Go('x')}",
            ),
            ("if (int X = F(); X >= 2) G();", "let X: int = F(); if !(X < 2) {G()}"),
        ],
    );
}

#[test]
fn loops_and_lambdas_keep_their_bodies() {
    assert_bodies(
        Cpp,
        &[
            (
                "for (auto& S : All) { if (!S) continue; Play(*S); }",
                "loop {let S = All[~()]; if !S {break}; Play(S)}",
            ),
            (
                "for (int i = 0; i < 3; ++i) A();",
                "let i: int = 0; loop {if (i < 3) {A(); i = ~()}}",
            ),
            ("do A(); while (B());", "loop {A(); if B() {}}"),
            (
                "Set([this](int N) { Get<USound>()->Play(); });",
                "Set(fn (N: int) {Get<USound>().Play()})",
            ),
        ],
    );
}

#[test]
fn a_switch_follows_its_breaks_and_fallthroughs() {
    assert_bodies(
        Cpp,
        &[
            (
                "switch (K) { default: C(); break; case E::A: case E::B: if (X) break; A(); break; }",
                "if ((K == E.A) || (K == E.B)) {if X {} else {A()}} else {C()}",
            ),
            (
                "switch (K()) { case 1: A(); case 2: { B(); break; } }",
                "let local:1 = K(); if ((local:1 == 1) || (local:1 == 2)) {if (local:1 == 1) {A()}; B()}",
            ),
            ("while (X) switch (K) { case 1: continue; }", "loop {if X {if (K == 1) {break}}}"),
        ],
    );
}

#[test]
fn directives_become_tests() {
    assert_bodies(
        Cpp,
        &[
            (
                "#if A && !defined(B)\nX();\n#elif C\nY();\n#else\nZ();\n#endif\nW();",
                "if (A && !B) {X()} else {if C {Y()} else {Z()}}; W()",
            ),
            ("#ifndef A\n#if B\nX();\n#endif\n#endif", "if !A {if B {X()}}"),
            ("#if 0\nX(\n#if B\n#else\n#endif\n#else\nY();\n#endif", "Y()"),
            ("#if A\nif (B) {\n#else\nif (C) {\n#endif\nX(); }", "if B {X()}"),
            ("/*\n#if 0\n*/ X();", "X()"),
        ],
    );
}

#[test]
fn both_arms_of_a_directive_declare_members() {
    let source = "struct A {\n#if X\nint B;\n#else\nint C;\n#endif\n};";
    assert_file(Cpp, source, &["@partial class A", "@public B: int", "@public C: int"]);
}
