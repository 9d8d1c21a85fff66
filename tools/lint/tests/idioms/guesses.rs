//! What the lint can only guess at is no warning. Each case stands beside a twin that is traced.

use crate::packages::{Asset, Value};
use crate::{check, check_with, godot, row, unity, unreal};

/// A Unity level that spawns the player's prefab, with this after its header.
fn level(path: &str, spawns: &str) -> String {
    format!(
        "\n=== {path}\n%YAML 1.1\n--- !u!1 &1\nGameObject:\n  m_Name: Network\n--- !u!114 &2\nMonoBehaviour:
  m_GameObject: {{fileID: 1}}\n  m_Script: {{fileID: 11500000, guid: cc23456789abcdef0123456789abcdef, type: 3}}
  playerPrefab: {{fileID: 1, guid: {spawns}23456789abcdef0123456789abcdef, type: 3}}"
    )
}

/// A whole Unity game around the player, who has a camera.
fn unity_game(members: &str) -> String {
    unity::player(&format!("Camera view;\n{members}"))
        + "\n=== Assets/Player.prefab.meta\nguid: bb23456789abcdef0123456789abcdef"
        + &level("Assets/Level.unity", "bb")
}

/// An Unreal actor of this name with an overlap, a multicast and these members.
fn actor(name: &str, members: &str) -> String {
    unreal::pawn(&format!(
        "=== Source/{name}.h
class A{name} : public AActor {{
    ASoldier* Soldier;
    {members}
}};"
    ))
}

#[test]
fn a_function_that_nothing_names_is_a_note() {
    let shoot = "[ClientRpc] void Shoot() => flat.Play(); //~";
    check(&unity_game(&format!("{shoot} note:flat-sound-for-everyone")));
    check(&unity_game(&format!("{shoot} flat-sound-for-everyone\nvoid Update() => Shoot();")));
}

#[test]
fn a_behaviour_that_is_on_no_object_is_a_note() {
    let report = check(&unity_game(
        "[ServerRpc] void Fire() => AudioSource.PlayClipAtPoint(shot, at); //~ server-only-sound
        void Update() => Fire();
    }
    class OldFighter : NetworkBehaviour {
        [ServerRpc] void Fire() => AudioSource.PlayClipAtPoint(bang, at); //~ note:server-only-sound
        void Update() => Fire();",
    ));
    assert_eq!([row(&report, "shot")[2], row(&report, "bang")[2]], ["fault", "unverified"]);
}

#[test]
fn a_prefab_that_only_an_unbuilt_scene_has_is_left_out() {
    let game = |built: &str, mark: &str| {
        unity_game("[ClientRpc] void Shoot() => flat.Play();\nvoid Update() => Shoot();")
            .replace(&unity::prefab("Player", 0, ""), &unity::prefab("Player", 1, ""))
            + &level("Assets/Test.unity", "dd")
            + "\n=== Assets/Robot.prefab.meta\nguid: dd23456789abcdef0123456789abcdef"
            + &format!("\n=== Assets/Robot.prefab\n{}", unity::prefab("Robot", 0, mark))
            + "=== ProjectSettings/EditorBuildSettings.asset\n    path: Assets/Level.unity\n"
            + built
    };
    check(&game("", ""));
    check(&game("    path: Assets/Test.unity", " #~ flat-sound-for-everyone"));
}

#[test]
fn a_game_whose_camera_follows_nobody_has_one_screen() {
    let game = |mark: &str| {
        unity_game(&format!(
            "void Update() => Shoot();\n[ClientRpc] void Shoot() => flat.Play(); //~ {mark}"
        ))
    };
    check(&game("flat-sound-for-everyone"));
    check(&game("note:flat-sound-for-everyone").replace("Camera view;", ""));
}

#[test]
fn a_volume_that_each_listener_works_out_is_a_falloff() {
    let report = check(&unity::player(
        "[ClientRpc] void Shoot() {
            flat.PlayOneShot(a, 1 / Vector3.Distance(transform.position, ear.position));
            flat.PlayOneShot(b, 0.5f); //~ flat-sound-for-everyone
        }",
    ));
    assert_eq!(row(&report, "a")[2], "unverified");
}

#[test]
fn a_weapons_announcement_is_for_everybody() {
    check(&actor(
        "Weapon",
        "UFUNCTION(NetMulticast) void Killed() {
            UGameplayStatics::PlaySound2D(this, KillStreak);
            UGameplayStatics::PlaySound2D(this, Bolt); //~ flat-sound-for-everyone
        }",
    ));
}

#[test]
fn a_trigger_that_fires_once_may_be_for_everybody_unless_it_is_loot() {
    let body = |mark: &str| {
        format!(
            "void NotifyActorBeginOverlap(AActor* Other) override {{
                SetActorEnableCollision(false);
                UGameplayStatics::PlaySound2D(this, Rumble);{mark}
            }}"
        )
    };
    check(&actor("Cave", &body("")));
    check(&actor("Coin", &body(" //~ flat-sound-for-everyone")));
}

#[test]
fn a_missile_that_is_not_replicated_may_be_on_one_machine() {
    let body = |setup: &str, mark: &str| {
        format!(
            "ABullet() {{ {setup} }}
            void NotifyActorBeginOverlap(AActor* Other) override {{ UGameplayStatics::PlaySound2D(this, Thud); }}{mark}"
        )
    };
    check(&actor("Bullet", &body("", "")));
    check(&actor("Bullet", &body("bReplicates = true;", " //~ flat-sound-for-everyone")));
}

#[test]
fn a_sound_deep_in_the_tests_of_a_start_is_not_taken_to_play() {
    let report = check(&unreal::pawn(
        "void ASoldier::BeginPlay() {
            if (Level > 1) UGameplayStatics::PlaySound2D(this, A); //~ flat-sound-for-everyone
            if (Level > 1) if (Rank > 2) if (Age > 3) UGameplayStatics::PlaySound2D(this, B);
        }",
    ));
    assert_eq!(row(&report, "B")[2], "unverified");
}

#[test]
fn a_send_from_a_switched_collider_or_a_dying_object_may_not_echo() {
    let game = |callback: &str, rest: &str, mark: &str| {
        unity::player(&format!(
            "void {callback}() => Bang(); //~ {mark}
            [Rpc(SendTo.Everyone)] void Bang() => world.Play();
            {rest}"
        ))
    };
    check(&game("OnTriggerEnter", "", "echoed-sound"));
    check(&game("OnTriggerEnter", "void Swing() { blade.enabled = true; }", "note:echoed-sound"));
    check(&game("OnDestroy", "", "note:echoed-sound"));
}

#[test]
fn a_flag_that_each_machine_keeps_stops_an_echo() {
    let game = |test: &str, mark: &str| {
        unity::player(&format!(
            "bool swinging;
            void OnFire(InputValue value) {{ swinging = true; }}
            void OnTriggerEnter(Collider other) {{ {test} Bang(); }}{mark}
            [Rpc(SendTo.Everyone)] void Bang() => world.Play();"
        ))
    };
    check(&game("", " //~ echoed-sound"));
    check(&game("if (swinging)", ""));
}

#[test]
fn an_overlap_that_is_relayed_to_the_others_may_be_seen_once() {
    check(&godot::player(
        r#"func touched(body):
	$Planar.play() #~ note:doubled-sound
	if is_multiplayer_authority(): bump.rpc()
@rpc func bump():
	$Planar.play()"#,
    ));
}

#[test]
fn a_server_that_also_tells_its_clients_to_play_may_be_heard() {
    let game = |tell: &str, mark: &str| {
        unity::player(&format!(
            "void Update() {{ if (IsOwner) Ask(); }}
            [ServerRpc] void Ask() {{ world.PlayOneShot(creak); //~ {mark}
                {tell} }}
            [Rpc(SendTo.NotServer)] void Tell(int index) => world.PlayOneShot(clips[index]);"
        ))
    };
    check(&game("", "server-only-sound"));
    check(&game("Tell(1);", "note:server-only-sound"));
}

#[test]
fn a_controllers_sound_may_be_for_its_own_player() {
    check(&unreal::pawn(
        "=== Source/Pad.h
class APad : public APlayerController {
    UFUNCTION(Client) void Whisper() {}
    void BeginPlay() override { UGameplayStatics::PlaySoundAtLocation(this, Ping, At); } //~ note:server-only-sound
};",
    ));
}

#[test]
fn a_mode_with_no_sign_of_clients_is_a_note() {
    let game = |field: &str, mark: &str| {
        unreal::pawn(&format!(
            "=== Source/Mode.h
class AArena : public AGameModeBase {{
    {field}
    void BeginPlay() override {{ UGameplayStatics::PlaySound2D(this, Hum); }} //~ {mark}
}};"
        ))
    };
    check(&game("", "note:server-only-sound"));
    check(&game("ASoldier* First;", "server-only-sound"));
}

#[test]
fn a_synchronised_animation_is_heard_by_everyone() {
    let synchronizer = r#"[node name="Sync" type="MultiplayerSynchronizer" parent="."]
replication_config = SubResource("synced")
[connection"#;
    let game = |property: &str, mark: &str| {
        let config = format!(
            "[sub_resource type=\"SceneReplicationConfig\" id=\"synced\"]
properties/0/path = NodePath(\"Moves:{property}\")\n[node name=\"Player\""
        );
        godot::player(&format!("func _input(event):\n\t$Moves.play(\"reload\"){mark}"))
            .replace("[connection", synchronizer)
            .replace("[node name=\"Player\"", &config)
    };
    check(&game("speed_scale", ""));
    check(&game("current_animation", " #~ flat-sound-for-everyone"));
}

#[test]
fn a_player_under_a_plain_node_stays_at_the_origin() {
    let game = |class: &str, mark: &str| {
        let nodes = format!(
            "[node name=\"Sounds\" type=\"{class}\" parent=\".\"]
[node name=\"Shot\" type=\"AudioStreamPlayer3D\" parent=\"Sounds\"]\n[connection"
        );
        godot::player(&format!(
            "@rpc func shoot():\n\t$Sounds/Shot.play(){mark}\nfunc _input(event):\n\tshoot.rpc()"
        ))
        .replace("[connection", &nodes)
    };
    check(&game("Node3D", ""));
    check(&game("Node", " #~ cue-without-location"));
}

#[test]
fn a_camera_that_holds_several_players_shows_one_screen() {
    let game = |held: &str, mark: &str| {
        actor("StageCamera", held)
            + "\n=== Source/Moves.cpp\nvoid ASoldier::Tell_Implementation(bool bSkipOwner) {\n"
            + &format!("UGameplayStatics::PlaySound2D(this, Shot); }} //~ {mark}")
    };
    check(&game("", "flat-sound-for-everyone"));
    check(&game("ASoldier* Rival;", "note:flat-sound-for-everyone"));
    let own = "UCameraComponent* Eyes;";
    check(&game("ASoldier* Rival;", "flat-sound-for-everyone").replace("bool bMine;", own));
}

#[test]
fn a_sound_that_no_player_sets_off_may_be_for_everybody() {
    let game = |callback: &str, mark: &str| {
        actor(
            "Geyser",
            &format!(
                "void {callback} override {{ if (HasAuthority()) Erupt(); }}
                UFUNCTION(NetMulticast) void Erupt() {{ UGameplayStatics::PlaySound2D(this, Roar); }}{mark}"
            ),
        )
    };
    assert_eq!(row(&check(&game("BeginPlay()", "")), "Roar")[2], "unverified");
    check(&game("NotifyActorBeginOverlap(AActor* Other)", " //~ flat-sound-for-everyone"));
}

#[test]
fn a_flat_sound_whose_overlap_is_relayed_may_be_seen_once() {
    let game = |relay: &str, mark: &str| {
        unreal::pawn(&format!(
            "=== Source/Coin.h
class ACoin : public AActor {{
    ACoinManager* Purse;
    void NotifyActorBeginOverlap(AActor* Other) override {{ Ring(); {relay} }}
    void Ring() {{ UGameplayStatics::PlaySound2D(this, Clink); }} //~ {mark}
}};
class ACoinManager : public AActor {{
    UFUNCTION(NetMulticast) void Taken(ACoin* Coin) {{ if (!IsLocallyControlled()) Coin->Ring(); }}
}};"
        ))
    };
    let relay = "if (HasAuthority()) Purse->Taken(this);";
    check(&game("", "flat-sound-for-everyone"));
    check(&game(relay, "note:doubled-sound"));
}

#[test]
fn a_scripts_own_flag_switches_no_collider() {
    let game = |field: &str, mark: &str| {
        actor(
            "Cave",
            &format!(
                "{field}
                void Wake() {{ enabled = true; }}
                void NotifyActorBeginOverlap(AActor* Other) override {{
                    UGameplayStatics::PlaySound2D(this, Rumble);{mark}
                }}"
            ),
        )
    };
    check(&game("", ""));
    check(&game("bool enabled;", " //~ flat-sound-for-everyone"));
}

/// A door with these members, whose `Creak` has no attenuation.
fn check_door(members: &str) {
    let sound = "/Game/S_Creak";
    let door = Asset::blueprint("/Game/BP_Door", "/Script/Game.Door");
    let assets = [door.set("Creak", Value::sound(sound)), Asset::sound(sound, None)];
    check_with(&actor("Door", &format!("USoundBase* Creak;\n{members}")), &assets);
}

const CREAK: &str = "UGameplayStatics::PlaySoundAtLocation(this, Creak, GetActorLocation());";

#[test]
fn missing_attenuation_is_a_note_where_nothing_calls_the_play() {
    let open = format!("void Open() {{ {CREAK} }} //~");
    check_door(&format!("{open} note:no-attenuation"));
    check_door(&format!("{open} no-attenuation\nvoid Destroyed() override {{ Open(); }}"));
}

#[test]
fn a_server_only_sound_gets_one_warning() {
    let open = |kind: &str| format!("UFUNCTION({kind}) void Open() {{ {CREAK} }} //~");
    check_door(&format!("{} no-attenuation", open("NetMulticast")));
    check_door(&format!("{} server-only-sound note:no-attenuation", open("Server")));
}
