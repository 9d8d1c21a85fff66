use crate::{check, row};

/// A player's prefab with a flat source `ui` and a 3D one `world`, and its script with these members.
pub fn player(members: &str) -> String {
    format!(
        "=== ProjectSettings/ProjectVersion.txt
=== Assets/Fighter.cs.meta
guid: 0123456789abcdef0123456789abcdef
=== Assets/Player.prefab
{}=== Assets/Fighter.cs
public class Fighter : NetworkBehaviour {{
    public AudioSource flat, world;
    public ParticleSystem sparks;
{members}
}}",
        prefab("Player", 0, "")
    )
}

pub fn prefab(name: &str, blend: u8, mark: &str) -> String {
    let source = |id: i32, blend: u8, mark: &str| {
        format!(
            "--- !u!82 &{id}{mark}\nAudioSource:\n  m_GameObject: {{fileID: 1}}\n  m_Enabled: 1\n  Spatialize: {}\n  \
             panLevelCustomCurve:\n    m_Curve:\n    - time: 0\n      value: {blend}\n",
            1 - blend
        )
    };
    format!(
        "%YAML 1.1\n--- !u!1 &1\nGameObject:\n  m_Component:\n  - component: {{fileID: -3}}\n  - component: {{fileID: 4}}\n  \
         - component: {{fileID: 2}}\n  m_Name: {name}\n  m_IsActive: 1\n--- !u!114 &2\nMonoBehaviour:\n  m_GameObject: {{fileID: 1}}\n  \
         m_Script: {{fileID: 11500000, guid: 0123456789abcdef0123456789abcdef, type: 3}}\n  \
         flat: {{fileID: -3}}\n  world: {{fileID: 4}}\n{}{}",
        source(-3, blend, mark),
        source(4, 1, "")
    )
}

#[test]
fn the_source_decides_whether_a_play_is_flat() {
    check(&player(
        "[ClientRpc] void Misnamed() {
            flat.PlayOneShot(a); //~ flat-sound-for-everyone
            world.PlayOneShot(b);
            GetComponent<AudioSource>().PlayOneShot(c); //~ flat-sound-for-everyone
            sparks.Play();
            AudioSource.PlayClipAtPoint(d, transform.position);
            if (IsOwner) flat.PlayOneShot(e);
        }
        void LooksLikeAClientRpc() => flat.PlayOneShot(f);",
    ));
}

#[test]
fn a_script_that_is_wrong_on_one_prefab_is_reported_there() {
    let right = player("[ClientRpc] void Shoot() => flat.Play();")
        .replace(&prefab("Player", 0, ""), &prefab("Player", 1, ""));
    check(&right);
    check(&format!(
        "{right}\n=== Assets/Robot.prefab\n{}",
        prefab("Robot", 0, " #~ flat-sound-for-everyone")
    ));
}

#[test]
fn a_source_made_in_code_is_flat_until_its_blend_is_set() {
    check(&player(
        "static void PlaySound(AudioClip clip, float blend) {
            var source = new GameObject().AddComponent<AudioSource>();
            source.spatialBlend = blend;
            source.clip = clip;
            source.Play();
        }
        [ClientRpc] void Shoot() {
            PlaySound(a, 0); //~ flat-sound-for-everyone
            PlaySound(b, 1);
        }",
    ));
}

#[test]
fn netcode_addresses_are_followed() {
    let report = check(&player(
        "[Rpc(SendTo.Owner)] void A() => flat.PlayOneShot(a);
        [Rpc(SendTo.NotOwner)] void B() => world.PlayOneShot(b);
        [ClientRpc] void C(ClientRpcParams to = default) => flat.PlayOneShot(c);
        [ClientRpc] void D(ulong who) { if (who != NetworkManager.Singleton.LocalClientId) return; flat.PlayOneShot(d); }
        [ServerRpc] void E() => world.PlayOneShot(e); //~ server-only-sound
        void Update() { if (IsServer) { A(); B(); C(target); D(OwnerClientId); } }",
    ));
    let heard = ["a", "b", "c", "d"].map(|sound| row(&report, sound)[0]);
    assert_eq!(heard, ["the owner", "everyone but the owner", "the owner", "the owner"]);
}

#[test]
fn a_broadcast_from_every_peer_echoes() {
    check(&player(
        "public override void OnNetworkSpawn() {
            Invoke(\"Later\", 3f);
            if (IsServer) Whistle();
        }
        void Later() => StartCoroutine(Fuse());
        IEnumerator Fuse() {
            yield return null;
            Bang(); //~ echoed-sound
        }
        [Rpc(SendTo.Everyone)] void Bang() => world.PlayOneShot(a);
        [Rpc(SendTo.Everyone)] void Whistle() => world.PlayOneShot(b);",
    ));
}

#[test]
fn mirror_hooks_and_owner_exclusion_are_followed() {
    check(&player(
        "[SyncVar(hook = nameof(Hurt))] int health;
        void Hurt(int old, int now) => flat.PlayOneShot(a); //~ flat-sound-for-everyone
        void Update() {
            if (!isLocalPlayer) return;
            world.PlayOneShot(b);
            world.PlayOneShot(c); //~ doubled-sound
            CmdFire();
        }
        [Command] void CmdFire() { RpcOthers(); RpcAll(); }
        [ClientRpc(includeOwner = false)] void RpcOthers() => world.PlayOneShot(b);
        [ClientRpc] void RpcAll() => world.PlayOneShot(c);
        [TargetRpc] void Told() => flat.PlayOneShot(d);
        [ServerCallback] void OnTriggerEnter(Collider other) => world.PlayOneShot(e); //~ server-only-sound",
    ));
}

#[test]
fn fishnet_can_run_a_call_on_its_sender_and_skip_the_server() {
    check(&player(
        "void OnFire(InputValue value) => Fire();
        [ServerRpc(RunLocally = true)] void Fire() { world.PlayOneShot(a); if (IsServer) Show(); }
        [ObserversRpc(ExcludeOwner = true, ExcludeServer = true)] void Show() => world.PlayOneShot(a);
        [ObserversRpc] void Die() => flat.PlayOneShot(b); //~ flat-sound-for-everyone",
    ));
}

#[test]
fn pun_chooses_the_audience_where_it_sends() {
    check(&player(
        "void Update() {
            if (!photonView.IsMine) return;
            photonView.RPC(\"A\", RpcTarget.All);
            photonView.RPC(nameof(B), victim.Owner);
            world.PlayOneShot(c);
            photonView.RPC(\"C\", RpcTarget.Others);
        }
        [PunRPC] void A() => flat.PlayOneShot(a); //~ flat-sound-for-everyone
        [PunRPC] void B() => flat.PlayOneShot(b);
        [PunRPC] void C() => world.PlayOneShot(c);",
    ));
}

#[test]
fn fusion_targets_are_followed() {
    check(&player(
        "[Rpc(RpcSources.InputAuthority, RpcTargets.All)] void RPC_A() {
            flat.PlayOneShot(a); //~ flat-sound-for-everyone
            if (Object.HasInputAuthority) flat.PlayOneShot(b);
        }
        [Rpc(RpcSources.StateAuthority, RpcTargets.InputAuthority)] void RPC_C() => flat.PlayOneShot(c);",
    ));
}

#[test]
fn an_event_carries_its_gate_to_a_sound_manager() {
    check(&player(
        "public static event Action Jumped, Landed;
        [ClientRpc] void Hop() {
            Jumped?.Invoke(); //~ flat-sound-for-everyone
            if (IsOwner) Landed?.Invoke();
        }
    }
    class SoundManager : MonoBehaviour {
        AudioSource source;
        void Awake() {
            source = gameObject.AddComponent<AudioSource>();
            Fighter.Jumped += () => source.PlayOneShot(jump);
            Fighter.Landed += Thud;
        }
        void Thud() => source.PlayOneShot(land);",
    ));
}

#[test]
fn a_placed_sound_for_the_owner_alone_is_a_note() {
    check(&player(
        "void Update() { if (IsOwner) world.PlayOneShot(step); } //~ note:owner-only-world-sound",
    ));
}

#[test]
fn a_vendored_library_is_not_audited() {
    let library = "
=== Assets/Mirror/Core/NetworkIdentity.cs
=== Assets/Mirror/Examples/Tank.cs
class Tank : NetworkBehaviour { [Command] void Fire() => AudioSource.PlayClipAtPoint(shot, at); }";
    check(&(player("[ClientRpc] void Shoot() => world.Play();") + library));
}

#[test]
fn each_object_of_a_script_finds_its_own_source() {
    let prefab = "%YAML 1.1
--- !u!1 &1\nGameObject:\n  m_Name: Lamp\n--- !u!114 &2\nMonoBehaviour:\n  m_GameObject: {fileID: 1}
  m_Script: {fileID: 11500000, guid: aa23456789abcdef0123456789abcdef, type: 3}
--- !u!82 &3\nAudioSource:\n  m_GameObject: {fileID: 1}\n  panLevelCustomCurve:\n    m_Curve:\n    - value: BLEND\n";
    let game = |blend, mark| {
        let fighter = player("[ClientRpc] void Shoot() => speaker.Say();\npublic Speaker speaker;");
        let fighter = fighter.replace(
            "  world:",
            "  speaker: {fileID: 2, guid: bb23456789abcdef0123456789abcdef, type: 3}\n  world:",
        );
        format!(
            "{fighter}
=== Assets/Speaker.cs.meta\nguid: aa23456789abcdef0123456789abcdef
=== Assets/Speaker.cs
class Speaker : MonoBehaviour {{
    AudioSource source;
    void Awake() => source = GetComponent<AudioSource>();
    public void Say() => source.PlayOneShot(word);{mark}
}}
=== Assets/Used.prefab.meta\nguid: bb23456789abcdef0123456789abcdef
=== Assets/Used.prefab\n{}=== Assets/Other.prefab\n{}",
            prefab.replace("BLEND", blend),
            prefab.replace("BLEND", "0"),
        )
    };
    check(&game("1", ""));
    check(&game("0", " //~ flat-sound-for-everyone"));
}

#[test]
fn state_authority_is_the_server_in_a_hosted_fusion_game() {
    let game = |mode: &str, mark: &str| {
        player(&format!(
            "void Launch() => runner.StartGame(new StartGameArgs {{ GameMode = GameMode.{mode} }});
            void OnTriggerEnter() {{ if (HasStateAuthority) world.Play(); }} //~ {mark}"
        ))
    };
    check(&game("Host", "server-only-sound"));
    check(&game("Shared", "note:owner-only-world-sound"));
}

#[test]
fn a_prefab_reads_the_same_with_bare_carriage_returns() {
    let project = player("[ClientRpc] void Shoot() => flat.Play(); //~ flat-sound-for-everyone");
    let saved = prefab("Player", 0, "");
    check(&project.replace(&saved, &(saved.replace('\n', "\r") + "\n")).replace(
        "guid: 0123456789abcdef0123456789abcdef\n",
        "a: b\rguid: 0123456789abcdef0123456789abcdef\r\n",
    ));
}

#[test]
fn a_broken_declaration_is_not_clean() {
    let (report, _) = crate::lint(&player(
        "what is this public AudioSource other;\n[ClientRpc] void Shoot() => other.Play();",
    ));
    assert_eq!(report["unread"][0]["path"], "Assets/Fighter.cs");
}

#[test]
fn an_overload_is_chosen_by_the_class_of_its_argument() {
    check(&player(
        "AudioClip clip; GameObject effect;
        void PlaySound(AudioClip sound) => flat.PlayOneShot(sound);
        void PlaySound(GameObject prefab) => world.Play();
        [ClientRpc] void Shoot() {
            PlaySound(clip); //~ flat-sound-for-everyone
            PlaySound(effect);
        }",
    ));
}

#[test]
fn what_cannot_be_placed_is_listed_as_unverified() {
    let report = check(&player(
        "FMOD.Studio.EventInstance engine;
        [ClientRpc] void Drive() {
            engine.start();
            if (outside) flat.spatialBlend = 1;
            flat.PlayOneShot(horn);
        }",
    ));
    assert_eq!([row(&report, "engine")[2], row(&report, "horn")[2]], ["unverified"; 2]);
}

#[test]
fn a_handler_that_despawns_its_object_runs_once() {
    check(&player(
        "void OnTriggerEnter(Collider other) => Take();
        [ServerRpc(RequireOwnership = false)] void Take() { Taken(); NetworkObject.Despawn(); }
        [ClientRpc] void Taken() => world.Play();",
    ));
}

#[test]
fn a_script_that_no_scene_leads_to_raises_no_alarm() {
    let game = |mark: &str, spawns: &str| {
        let fighter = player(&format!(
            "Camera view; void OnTriggerEnter(Collider other) => flat.Play();{mark}"
        ));
        format!(
            "{fighter}\n=== Assets/Player.prefab.meta\nguid: bb23456789abcdef0123456789abcdef
=== Assets/Level.unity\n%YAML 1.1\n--- !u!1 &1\nGameObject:\n  m_Name: Network\n--- !u!114 &2\nMonoBehaviour:
  m_GameObject: {{fileID: 1}}\n  m_Script: {{fileID: 11500000, guid: cc23456789abcdef0123456789abcdef, type: 3}}
  playerPrefab: {spawns}"
        )
    };
    check(&game("", "{fileID: 0}"));
    check(&game(
        " //~ flat-sound-for-everyone",
        "{fileID: 1, guid: bb23456789abcdef0123456789abcdef, type: 3}",
    ));
}

#[test]
fn a_switch_that_every_prefab_has_off_is_never_passed() {
    let game = |state: u8, mark: &str| {
        player(&format!(
            "public bool loud;\n[ClientRpc] void Shoot() {{ if (loud) flat.Play(); }}{mark}"
        ))
        .replace("  world:", &format!("  loud: {state}\n  world:"))
    };
    check(&game(0, ""));
    check(&game(1, " //~ flat-sound-for-everyone"));
}
