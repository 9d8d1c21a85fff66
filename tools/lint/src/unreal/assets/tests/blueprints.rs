use super::packages::*;
use super::{ACTOR, Project, print};

fn actor() -> Asset {
    Asset::blueprint("/Game/A_Actor", ACTOR)
}

/// Checks the functions of the first Blueprint in the order of their paths.
#[track_caller]
fn assert_functions(assets: &[Asset], expected: &[&str]) {
    for project in Project::in_each_layout(assets) {
        assert_eq!(project.unread(), [""; 0]);
        let functions = project.assets.classes[0].functions.iter().map(print::function);
        assert_eq!(functions.collect::<Vec<_>>(), expected);
    }
}

#[track_caller]
fn assert_steps(steps: impl IntoIterator<Item = Node>, expected: &str) {
    let blueprint = actor().event(event("Go").label("go").then(steps));
    assert_functions(&[blueprint], &[&format!("override Go() {{{expected}}}")]);
}

#[test]
fn ability_has_its_defaults_and_its_gated_play() {
    let is_mine = and(call("IsLocallyControlled"), not(get("bQuiet")));
    let ability = [Asset::blueprint("/Game/GA_Throw", "/Script/GameplayAbilities.GameplayAbility")
        .set(
            "NetExecutionPolicy",
            Value::enumerator("EGameplayAbilityNetExecutionPolicy::LocalOnly"),
        )
        .event(event("K2_ActivateAbility").then([branch(
            is_mine,
            [play_2d("/Game/Whoosh").label("Play")],
            [call("K2_EndAbility")],
        )]))];
    assert_functions(
        &ability,
        &["override K2_ActivateAbility() {if (this.IsLocallyControlled() && !this.bQuiet) \
           {GameplayStatics.PlaySound2D(Sound: '/Game/Whoosh.Whoosh')} else {this.K2_EndAbility()}}"],
    );
    for project in Project::in_each_layout(&ability) {
        let policy = project.nodes("/Game/GA_Throw")[0].get("NetExecutionPolicy");
        assert_eq!(policy, Some(&super::text("LocalOnly")));
        let place = project.assets.classes[0].functions[0].place;
        assert_eq!((place.line, place.node.unwrap().as_str()), (0, "EventGraph/K2Node_Event_0"));
    }
}

#[test]
fn class_has_its_bases_variables_and_components() {
    let sound = "/Script/Engine.SoundBase";
    let child = Asset::blueprint("/Game/Child", "/Game/Old")
        .implements("/Script/Shooter.Usable")
        .variable("Plain", sound, [])
        .variable("Shared", "/Game/Parent", [("PropertyFlags", Value::Flags(0x25))])
        .variable("Watched", sound, [("RepNotifyFunc", Value::name("OnRep_Watched"))])
        .component("Voice", "/Script/Engine.AudioComponent", []);
    let moved = Asset::redirector("/Game/Old", Value::class("/Game/Parent"));
    for project in Project::in_each_layout(&[child, moved, Asset::blueprint("/Game/Parent", ACTOR)])
    {
        let [child, parent] = &project.assets.classes[..] else { panic!("not two classes") };
        assert_eq!(child.name, "Child");
        assert_eq!(child.bases, ["Parent", "Usable"]);
        assert_eq!(parent.bases, ["Actor"]);
        let fields = child.fields.iter().map(|field| {
            format!(
                "{}{}: {}",
                print::attributes(&field.attributes),
                field.name,
                field.class.unwrap()
            )
        });
        assert_eq!(
            fields.collect::<Vec<_>>(),
            [
                "UPROPERTY Plain: SoundBase",
                "UPROPERTY(Replicated) Shared: Parent",
                "UPROPERTY(ReplicatedUsing: OnRep_Watched) Watched: SoundBase",
                "UPROPERTY Voice: AudioComponent",
            ]
        );
    }
}

#[test]
fn events_say_what_starts_them() {
    let overlap = node("ComponentBoundEvent")
        .set("ComponentPropertyName", Value::name("Box"))
        .set("DelegatePropertyName", Value::name("OnHit"))
        .set("CustomFunctionName", Value::name("Bound"));
    let fire = node("InputAction").set("InputActionName", Value::name("Fire"));
    let blueprint = actor()
        .event(custom_event("All", MULTICAST).gives("Where").then([]))
        .event(custom_event("Up", ON_SERVER).then([]))
        .event(custom_event("Down", ON_OWNER).then([]))
        .event(overlap.then([]))
        .event(fire.on("Pressed", [call("Up")]).on("Released", []));
    assert_functions(
        &[blueprint],
        &[
            "UFUNCTION(NetMulticast) All(Where) {}",
            "UFUNCTION(Server) Up() {}",
            "UFUNCTION(Client) Down() {}",
            "bound(Box, OnHit) Bound() {}",
            "input InputAction Fire Pressed() {this.Up()}",
        ],
    );
}

#[test]
fn unwired_pins_carry_their_defaults() {
    let other = call("Use")
        .with("Tag", Value::tag("A.B"))
        .with("Class", Value::class("/Game/Gun"))
        .with("Mode", Value::enumerator("EMode::Loud"))
        .with("Cue", Value::record("GameplayCueParameters", []))
        .with("Gain", 0.5);
    assert_steps(
        [play_at_location("/Game/S"), other],
        "GameplayStatics.PlaySoundAtLocation(Sound: '/Game/S.S', Location: new Vector(0, 0, 0), \
         AttenuationSettings: null); \
         this.Use(Tag: 'A.B', Class: Gun, Mode: 'Loud', Cue: new GameplayCueParameters(), Gain: 0.5)",
    );
}

#[test]
fn pure_nodes_are_inlined_and_other_results_are_bound() {
    let select = node("Select").with("Option 0", 0.0).with("Option 1", 1.0).with("Index", true);
    let split = Input::Split("Cue".into(), vec![("Location".into(), get("Spot").into())]);
    let field = node("BreakStruct").with("Hit", get("Hit")).pin("Normal");
    let steps = [
        call("Spawn").label("spawn"),
        call("Use")
            .of(output("spawn", "ReturnValue"))
            .with("A", select)
            .with("B", split)
            .with("C", make("Cue").with("Normal", field)),
    ];
    assert_steps(
        steps,
        "let result@1 = this.Spawn(); result@1.Use(A: (true ? 1 : 0), \
         B: new Cue(Location: this.Spot), C: new Cue(Normal: this.Hit.Normal))",
    );
}

#[test]
fn disconnected_and_disabled_nodes_are_not_lowered() {
    let disabled =
        play_2d("/Game/S").set("EnabledState", Value::enumerator("ENodeEnabledState::Disabled"));
    let blueprint = actor()
        .event(event("Go").then([disabled, node("Knot"), call("After")]))
        .event(play_2d("/Game/S").label("loose").then([goto("loose")]));
    assert_functions(&[blueprint], &["override Go() {this.After()}"]);
}

#[test]
fn nodes_with_several_outputs_become_tests() {
    let (yes, no) = (|| [call("Yes")], || [call("No")]);
    assert_steps(
        [cast("/Game/Hero", get("Who")).then(yes()).on("CastFailed", no())],
        "if (this.Who as Hero) {this.Yes()} else {this.No()}",
    );
    assert_steps(
        [get("Who").then(yes()).on("else", no())],
        "if this.Who {this.Yes()} else {this.No()}",
    );
    assert_steps(
        [call("IsLocallyControlled").on("False", no()).on("True", yes())],
        "if this.IsLocallyControlled() {this.Yes()} else {this.No()}",
    );
    assert_steps(
        [call("Try").on("Won", yes()).on("Lost", [])],
        "let result@1 = this.Try(); if (result@1 == 'Won') {this.Yes()}",
    );
    assert_steps(
        [node("SwitchInteger").with("Selection", get("N")).on("Default", no()).on("3", [])],
        "let result@1 = this.N; if (result@1 == 3) {} else {this.No()}",
    );
    assert_steps(
        [node("ExecutionSequence").on("then_0", yes()).on("then_1", no())],
        "this.Yes(); this.No()",
    );
    let task = node("LatentAbilityCall")
        .set("ProxyFactoryFunctionName", Value::name("WaitDelay"))
        .set("ProxyFactoryClass", Value::class("/Script/GameplayAbilities.Task"));
    assert_steps(
        [task.then(no()).on("OnFinish", yes())],
        "Task.WaitDelay(); this.No(); if <> {this.Yes()}",
    );
}

#[test]
fn standard_macros_have_their_meanings() {
    let (yes, no) = (|| [call("Yes")], || [call("No")]);
    assert_steps(
        [standard_macro("Switch Has Authority").on("Authority", yes()).on("Remote", no())],
        "if this.HasAuthority() {this.Yes()} else {this.No()}",
    );
    assert_steps(
        [standard_macro("IsValid").with("InputObject", get("Who")).on("Is Not Valid", no())],
        "if this.Who {} else {this.No()}",
    );
    assert_steps(
        [standard_macro("DoOnce").on("Completed", yes())],
        "if this.DoOnce() {this.Yes()}",
    );
    assert_steps([standard_macro("DoOnce").entered_by("Reset").on("Completed", yes())], "");
    assert_steps([standard_macro("Novel").on("Out", yes())], "if this.Novel('Out') {this.Yes()}");
    let each = standard_macro("ForEachLoop").label("each").with("Array", get("All"));
    assert_steps(
        [each
            .on("LoopBody", [call("Yes").of(output("each", "Array Element"))])
            .on("Completed", no())],
        "loop {let result@1 = this.All[<>]; result@1.Yes()}; this.No()",
    );
}

#[test]
fn own_and_library_macros_are_inlined() {
    let gate = || {
        [branch(call("IsMine").of(output("entry", "Who")), [goto("exit").entered_by("Mine")], [])]
    };
    let library = Asset::blueprint("/Game/Macros", ACTOR).define_macro("IfMine", gate());
    let inner =
        use_macro("/Game/Macros.Macros:IfMine").with("Who", get("B")).on("Mine", [call("Yes")]);
    let outer = use_macro("Own").with("Who", get("A")).on("Mine", [inner]);
    let blueprint = actor().define_macro("Own", gate()).event(event("Go").then([outer]));
    assert_functions(
        &[blueprint, library],
        &["override Go() {if this.A.IsMine() {if this.B.IsMine() {this.Yes()}}}"],
    );
}

#[test]
fn wires_that_meet_or_loop_share_a_function_that_takes_what_it_needs() {
    let last = call("Last").label("last").with("At", output("go", "Where"));
    let again = branch(get("More"), [goto("again")], [last, goto("last")]).label("again");
    assert_functions(
        &[actor().event(event("Go").label("go").then([again]))],
        &[
            "override Go(Where) {this.EventGraph@1.3(Where: Where)}",
            "merge EventGraph@1.3(Where) {if this.More {this.EventGraph@1.3(Where: Where)} \
             else {this.EventGraph@3.1(Where: Where)}}",
            "merge EventGraph@3.1(Where) {this.Last(At: Where); this.EventGraph@3.1(Where: Where)}",
        ],
    );
}

#[test]
fn function_returns_through_a_shared_part() {
    let result = node("FunctionResult").with("Mine", call("IsMine"));
    let fork = branch(get("A"), [call("Log").label("log"), result], [goto("log")]);
    assert_functions(
        &[actor().function("Check", [fork])],
        &[
            "Check() {if this.A {return this.Check@3.0()} else {return this.Check@3.0()}}",
            "merge Check@3.0() {this.Log(); return this.IsMine()}",
        ],
    );
}

#[test]
fn dispatchers_are_bound_and_broadcast_as_in_cpp() {
    let handler = node("CreateDelegate").set("SelectedFunctionName", Value::name("Heard"));
    let bind = node("AddDelegate").set("DelegateReference", member("OnFire")).of(get("Gun"));
    let fire = node("CallDelegate").set("DelegateReference", member("OnFire")).with("Loud", true);
    assert_steps(
        [
            bind.with("Delegate", handler.pin("Out")),
            fire,
            call("SetTimer").with("Event", output("go", "OutputDelegate")),
        ],
        "this.Gun.OnFire.AddDynamic(this, Heard); this.OnFire.Broadcast(Loud: true); this.SetTimer(Event: Go)",
    );
}

#[test]
fn setting_a_watched_variable_calls_its_notify() {
    let fields =
        node("SetFieldsInStruct").with("StructRef", get("Cue")).with("Location", get("Spot"));
    let blueprint = actor()
        .variable("Open", ACTOR, [("RepNotifyFunc", Value::name("OnRep_Open"))])
        .event(event("Go").then([set("Open", true), fields]));
    assert_functions(
        &[blueprint],
        &["override Go() {this.Open = true; this.OnRep_Open(); this.Cue.Location = this.Spot}"],
    );
}
