use crate::packages::{Asset, event, play_2d};
use crate::{check, check_with, row};

/// A pawn with a call of each kind, and the given definitions.
pub fn pawn(source: &str) -> String {
    format!(
        "=== Game.uproject
=== Source/Soldier.h
UCLASS()
class GAME_API ASoldier : public ACharacter {{
    GENERATED_BODY()
    UFUNCTION(Server, Reliable) void Ask();
    UFUNCTION(NetMulticast, Unreliable) void Tell(bool bSkipOwner = false);
    UFUNCTION(Client, Reliable) void Whisper();
    UFUNCTION(BlueprintNativeEvent) void MulticastInNameOnly();
    UPROPERTY(ReplicatedUsing = OnHealth) float Health;
    UPROPERTY(ReplicatedUsing = OnAmmo) int32 Ammo;
    UPROPERTY(EditAnywhere) USoundBase* Shot;
    FOnHurt OnHurt;
    bool bMine;
}};
=== Source/Soldier.cpp
{source}"
    )
}

#[test]
fn the_header_decides_what_is_a_multicast() {
    check(&pawn(
        "void ASoldier::Tell_Implementation(bool bSkipOwner) {
            UGameplayStatics::PlaySound2D(this, //~ flat-sound-for-everyone
                Shot);
            // UGameplayStatics::PlaySound2D(this, Old);
            UGameplayStatics::PlaySoundAtLocation(this, Shell, GetActorLocation());
            UGameplayStatics::PlaySound2D(this, VictoryMusic);
        }
        void ASoldier::Whisper_Implementation() { UGameplayStatics::PlaySound2D(this, Hit); }
        void ASoldier::MulticastInNameOnly_Implementation() { UGameplayStatics::PlaySound2D(this, Hop); }",
    ));
}

#[test]
fn gates_are_found_wherever_they_sit() {
    let report = check(&pawn(
        "bool ASoldier::IsMe() const { return Controller && IsLocallyControlled(); }
        void ASoldier::BeginPlay() { bMine = IsLocallyControlled(); }
        void ASoldier::Early() {
            if (!Shot || !IsLocallyControlled()) return;
            UGameplayStatics::PlaySound2D(this, A);
        }
        void ASoldier::Helper() { UGameplayStatics::PlaySound2D(this, B); }
        void ASoldier::Tell_Implementation(bool bSkipOwner) {
            Early();
            if (IsMe()) Helper();
            const bool bRemote = !IsLocallyControlled();
            if (bRemote) { Flash(); } else { UGameplayStatics::PlaySound2D(this, C); }
            if (bMine) UGameplayStatics::PlaySound2D(this, D);
            if (this == UGameplayStatics::GetPlayerPawn(this, 0)) UGameplayStatics::PlaySound2D(this, E);
        }",
    ));
    assert_eq!(row(&report, "A"), ["the owner", "IsLocallyControlled", "fine"]);
    for sound in ["B", "C", "D", "E"] {
        assert_eq!(row(&report, sound)[0], "the owner", "{sound}");
    }
}

#[test]
fn what_only_looks_like_a_gate_is_none() {
    check(&pawn(
        "void ASoldier::Tick(float Delta) { if (IsLocallyControlled()) Ask(); }
        void ASoldier::Ask_Implementation() { Tell(); }
        void ASoldier::Tell_Implementation(bool bSkipOwner) {
            if (IsLocallyControlled()) { Shake(); }
            UGameplayStatics::PlaySound2D(this, A); //~ flat-sound-for-everyone
            if (!HasAuthority()) UGameplayStatics::PlaySound2D(this, B); //~ flat-sound-for-everyone
            if (UGameplayStatics::GetPlayerController(this, 0)->IsLocalController())
                UGameplayStatics::PlaySound2D(this, C); //~ flat-sound-for-everyone
            if (IsLocallyControlled()) return;
            UGameplayStatics::PlaySound2D(this, D); //~ flat-sound-for-everyone
        }",
    ));
}

#[test]
fn a_test_that_cannot_be_traced_is_unverified_and_no_alarm() {
    let report = check(&pawn(
        "void ASoldier::Tell_Implementation(bool bSkipOwner) {
            if (TeamId == Viewer->TeamId) UGameplayStatics::PlaySound2D(this, A);
            if (bPractice || IsLocallyControlled()) UGameplayStatics::PlaySound2D(this, B);
        }
        void ASoldier::Uncalled() { UGameplayStatics::PlaySound2D(this, C); }",
    ));
    for sound in ["A", "B", "C"] {
        assert_eq!(row(&report, sound), ["at most everyone", "", "unverified"], "{sound}");
    }
}

#[test]
fn a_wrapper_is_reported_at_its_caller() {
    check(&pawn(
        "void ASoldier::Tell_Implementation(bool bSkipOwner) {
            USoundSubsystem* Sounds = GetWorld()->GetSubsystem<USoundSubsystem>();
            Sounds->PlaySound2D(Shot); //~ flat-sound-for-everyone
            Sounds->PlaySound2D(Shell, GetActorLocation());
        }
=== Source/SoundSubsystem.h
class USoundSubsystem : public UWorldSubsystem {
    void PlaySound2D(USoundBase* Sound) { UGameplayStatics::PlaySound2D(this, Sound); }
    void PlaySound2D(USoundBase* Sound, FVector At) { UGameplayStatics::PlaySoundAtLocation(this, Sound, At); }
};",
    ));
}

#[test]
fn paths_cross_delegates_timers_and_overrides() {
    check(&pawn(
        "ASoldier::ASoldier() {}
        void ASoldier::BeginPlay() {
            OnHurt.AddDynamic(this, &ASoldier::Grunt);
            Box->OnComponentBeginOverlap.AddDynamic(this, &ThisClass::Bump);
            if (IsLocallyControlled()) OnHurt.AddDynamic(this, &ASoldier::Heartbeat);
        }
        void ASoldier::OnHealth() {
            OnHurt.Broadcast();
            GetWorldTimerManager().SetTimer(Handle, this, &ASoldier::Recover, 1.f);
        }
        void ASoldier::Grunt() { UGameplayStatics::PlaySound2D(this, A); } //~ flat-sound-for-everyone
        void ASoldier::Bump() { UGameplayStatics::PlaySound2D(this, B); } //~ flat-sound-for-everyone
        void ASoldier::Heartbeat() { UGameplayStatics::PlaySound2D(this, C); }
        void ASoldier::Recover() {}
=== Source/Medic.h
class AMedic : public ASoldier {
    void Recover() override { UGameplayStatics::PlaySound2D(this, D); } //~ flat-sound-for-everyone
};",
    ));
}

#[test]
fn a_field_that_replicates_to_its_owner_alone_is_a_gate() {
    let report = check(&pawn(
        "void ASoldier::GetLifetimeReplicatedProps(TArray<FLifetimeProperty>& Out) const {
            DOREPLIFETIME_CONDITION(ASoldier, Ammo, COND_OwnerOnly);
        }
        void ASoldier::OnAmmo() { UGameplayStatics::PlaySound2D(this, Click); }",
    ));
    assert_eq!(row(&report, "Click")[0], "the owner");
}

#[test]
fn the_server_alone_is_a_fault_unless_clients_replay_it() {
    check(&pawn(
        "void ASoldier::Ask_Implementation() {
            UGameplayStatics::PlaySoundAtLocation(this, Shot, GetActorLocation()); //~ server-only-sound
            Health -= 1;
            OnHealth();
        }
        void ASoldier::OnHealth() { UGameplayStatics::PlaySoundAtLocation(this, Hurt, GetActorLocation()); }
        void ASoldier::Destroyed() {
            if (GetLocalRole() < ROLE_Authority) return;
            UGameplayStatics::PlaySoundAtLocation(this, Fall, GetActorLocation()); //~ server-only-sound
        }",
    ));
}

#[test]
fn a_prediction_is_doubled_unless_the_multicast_skips_its_owner() {
    let game = |skip: &str, mark: &str| {
        pawn(&format!(
            "void ASoldier::SetupPlayerInputComponent(UInputComponent* In) {{ In->BindAction(TEXT(\"Fire\"), IE_Pressed, this, &ASoldier::Fire); }}
            void ASoldier::Fire() {{
                UGameplayStatics::PlaySoundAtLocation(this, Shot, GetActorLocation());{mark}
                Ask();
            }}
            void ASoldier::Ask_Implementation() {{ if (Ammo > 0) Tell({skip}); }}
            void ASoldier::Tell_Implementation(bool bSkipOwner) {{
                if (bSkipOwner && IsLocallyControlled()) return;
                UGameplayStatics::PlaySoundAtLocation(this, Shot, GetActorLocation());
            }}"
        ))
    };
    check(&game("", " //~ doubled-sound"));
    check(&game("true", ""));
}

#[test]
fn a_predicted_ability_runs_on_the_host_too() {
    check(&pawn(
        "void ASoldier::Tell_Implementation(bool bSkipOwner) {
            if (!IsLocallyControlled()) UGameplayStatics::PlaySoundAtLocation(this, Dash, GetActorLocation());
        }
=== Source/Abilities.h
class UThrow : public UGameplayAbility {
    void ActivateAbility() override { UGameplayStatics::PlaySound2D(this, Whoosh); } //~ flat-sound-on-host
};
class UZoom : public UGameplayAbility {
    UZoom() { NetExecutionPolicy = EGameplayAbilityNetExecutionPolicy::LocalOnly; }
    void ActivateAbility() override { UGameplayStatics::PlaySound2D(this, Lens); }
};
class UDash : public UGameplayAbility {
    ASoldier* Soldier;
    void ActivateAbility() override {
        UGameplayStatics::PlaySoundAtLocation(this, Dash, Soldier->GetActorLocation()); //~ doubled-sound
        if (K2_HasAuthority()) Soldier->Tell();
    }
};",
    ));
}

#[test]
fn a_first_person_sound_needs_a_gate_and_a_twin() {
    check(&pawn(
        "void ASoldier::Tell_Implementation(bool bSkipOwner) {
            if (IsLocallyControlled()) UGameplayStatics::PlaySound2D(this, Fire1P);
            else UGameplayStatics::PlaySoundAtLocation(this, Fire3P, GetActorLocation());
        }
        void ASoldier::OnHealth() {
            UGameplayStatics::SpawnSoundAttached(HurtFirstPerson, Mesh); //~ first-person-sound
        }
=== Source/Knife.h
class AKnife : public AActor {
    UFUNCTION(Client, Reliable) void Stab() { UGameplayStatics::PlaySound2D(this, Stab1P); } //~ first-person-sound
};",
    ));
}

#[test]
fn zero_is_a_place_but_a_zero_offset_is_not() {
    check(&pawn(
        "void ASoldier::Tell_Implementation(bool bSkipOwner) {
            UGameplayStatics::PlaySoundAtLocation(this, A, FVector::ZeroVector); //~ cue-without-location
            UGameplayStatics::PlaySoundAtLocation(this, B, FVector(0, 0, 0)); //~ cue-without-location
            UGameplayStatics::SpawnSoundAttached(C, Mesh, NAME_None, FVector::ZeroVector);
        }",
    ));
}

#[test]
fn the_interface_and_the_match_may_be_flat() {
    check(
        "=== Game.uproject
=== Source/Match.h
class UKillList : public UUserWidget {
    void Add() { UGameplayStatics::PlaySound2D(this, Blip); }
};
class AArenaState : public AGameStateBase {
    UKillList* List;
    UFUNCTION(NetMulticast, Reliable) void Conclude() {
        UGameplayStatics::PlaySound2D(this, Gong);
        List->Add();
    }
};",
    );
}

#[test]
fn a_function_that_asks_the_server_to_call_it_runs_there() {
    check(&pawn(
        "void ASoldier::SetupPlayerInputComponent(UInputComponent* In) { In->BindAction(Action, this, &ASoldier::Fire); }
        void ASoldier::Fire() {
            if (!HasAuthority()) { Ask(); return; }
            UGameplayStatics::PlaySoundAtLocation(this, Shot, GetActorLocation()); //~ server-only-sound
        }
        void ASoldier::Ask_Implementation() { Fire(); }",
    ));
}

#[test]
fn other_clients_have_no_controller() {
    check(&pawn(
        "void ASoldier::Tell_Implementation(bool bSkipOwner) {
            if (!GetController()) return;
            UGameplayStatics::PlaySoundAtLocation(this, Shot, GetActorLocation()); //~ server-only-sound
        }",
    ));
}

#[test]
fn a_replay_may_choose_between_sounds() {
    check(&pawn(
        "void ASoldier::PlaySound(ESound Which) { UGameplayStatics::SpawnSoundAttached(Find(Which), Mesh); }
        void ASoldier::Ask_Implementation() {
            PlaySound(ESound::Heal);
            PlaySound(ESound::Burp); //~ server-only-sound
        }
        void ASoldier::OnHealth() { PlaySound(bLess ? ESound::Hurt : ESound::Heal); }",
    ));
}

#[test]
fn an_overlap_that_a_constructor_binds_is_traced() {
    check(&pawn(
        "ASoldier::ASoldier() { Box->OnComponentBeginOverlap.AddDynamic(this, &ASoldier::Bump); }
        void ASoldier::Bump() { UGameplayStatics::PlaySound2D(this, Shot); } //~ flat-sound-for-everyone",
    ));
}

#[test]
fn an_event_that_stops_a_sound_is_no_play() {
    check(&pawn(
        "void ASoldier::Ask_Implementation() {
            UAkGameplayStatics::PostEvent(StopLoopEvent, this);
            UAkGameplayStatics::PostEvent(LoopEvent, this); //~ server-only-sound
        }",
    ));
}

#[test]
fn a_handler_runs_only_where_a_helper_has_bound_it() {
    check(&pawn(
        "void ASoldier::BeginPlay() { BindForAll(); if (IsLocallyControlled()) BindForMe(); }
        void ASoldier::BindForAll() { OnHurt.AddDynamic(this, &ASoldier::Grunt); }
        void ASoldier::BindForMe() { OnHurt.AddDynamic(this, &ASoldier::Throb); }
        void ASoldier::OnHealth() { OnHurt.Broadcast(); }
        void ASoldier::Grunt() { UGameplayStatics::PlaySound2D(this, A); } //~ flat-sound-for-everyone
        void ASoldier::Throb() { UGameplayStatics::PlaySound2D(this, B); }",
    ));
}

#[test]
fn the_editors_preview_is_not_the_game() {
    check(&pawn(
        "void ASoldier::OnHealth() {
#if WITH_EDITOR
            UGameplayStatics::PlaySound2D(this, Shot);
#endif
        }",
    ));
}

#[test]
fn the_old_role_field_is_a_gate_unless_the_game_has_its_own() {
    let game = |mark: &str| {
        pawn(&format!(
            "void ASoldier::BeginPlay() {{
                if (Role == ROLE_Authority) UGameplayStatics::PlaySoundAtLocation(this, Shot, At);{mark}
            }}"
        ))
    };
    check(&game(" //~ server-only-sound"));
    check(&game("").replace("bool bMine;", "EJob Role;"));
}

#[test]
fn a_blueprint_overrides_an_event_whose_parameter_it_spells_without_the_prefix() {
    let taken = event("Taken").gives_object("Taker", "Actor");
    let medal = Asset::blueprint("/Game/BP_Medal", "/Script/Game.Prize")
        .event(taken.then([play_2d("/Game/S_Chime")]));
    let prize = pawn(
        "=== Source/Prize.h
class APrize : public AActor {
    UFUNCTION(BlueprintImplementableEvent) void Taken(AActor* Taker);
    UFUNCTION(Client) void Award(AActor* Winner) { Taken(Winner); }
};",
    );
    let report = check_with(&prize, &[medal, Asset::sound("/Game/S_Chime", None)]);
    assert_eq!(row(&report, "S_Chime")[0], "the owner");
}
