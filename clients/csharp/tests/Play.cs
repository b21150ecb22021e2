using static Orrery.Checks.Support;

namespace Orrery.Checks;

internal static class Play
{
    public static void WalkJumpAndDrive(string address)
    {
        using var client = new OrreryClient(new ClientOptions { Address = address, Name = "ada" });
        var heard = new List<string>();
        client.Events.CarEntered += e => heard.Add($"{e.Entity?.Name} enters {e.Other?.Name}");
        client.Events.CarExited += e => heard.Add($"{e.Entity?.Name} leaves {e.Other?.Name}");
        Entity me = client.Join().Player!, car = client.World.Find("car")!;
        Expect(client.Prediction == Prediction.On && me.IsPredicted, "prediction");

        double ground = me.Position.Length;
        client.Controls.Jump = true;
        client.Controls.Jump = false;
        client.Until(() => !me.IsGrounded && me.Position.Length > ground + 1, "a jump");
        client.Until(() => me.IsGrounded, "a landing");

        client.Controls.Interact = true;
        client.Until(() => me.Car == car && car.Driver == me && heard.Count == 1, "a seat");
        (client.Controls.Interact, client.Controls.Forward) = (false, 1);
        Vec3 parked = car.Position;
        client.Until(() => (car.Position - parked).Length > 5 && car.GetWheel(0).Touches, "a drive");
        Expect(me.Mode == PlayerMode.Driving && car.IsPredicted && car.WheelCount == 4, "a predicted car");
        (client.Controls.Forward, client.Controls.Brake) = (0, 1);
        client.Until(() => car.Velocity.Length < 0.5, "a stop");
        client.Controls.Interact = true;
        client.Until(() => heard.Count == 2, "an exit");
        Equal(string.Join(", ", heard), "ada enters car, ada leaves car");
        client.Walk(2);
    }

    // The link is slow, so the server's word of the press comes long after the predicted dash has begun.
    public static void Dash(string address)
    {
        using OrreryClient client = Join(address);
        (Vec3 start, bool confirmed) = (client.Player!.Position, false);
        client.Events.ButtonPressed += press => confirmed = press.Button == "dash" && press.Entity == client.Player;
        client.Tap("dash");
        client.Until(() => (client.Player.Position - start).Length > 0.4, "a dash");
        Expect(!confirmed, "the dash before the server's event");
        client.Until(() => confirmed && Math.Abs((client.Player.Position - start).Length - 3) < 0.05, "a dash of 3 m");

        confirmed = false;
        client.Controls.SetButton("dash", true);
        client.Until(() => confirmed, "a press that is held");
        confirmed = false;
        client.Controls.SetButton("dash", false);
        client.Controls.SetButton("dash", true);
        client.Until(() => confirmed, "a new press between two updates");
    }

    public static void Rules(string address)
    {
        using OrreryClient client = Join(address, Axes.Unity);
        (Entity me, Entity wall) = (client.Player!, client.World.Find("wall")!);
        var events = new List<GameEvent>();
        var changed = new HashSet<(Entity?, string)>();
        client.Events.Game += events.Add;
        client.World.FieldChanged += (entity, field) => changed.Add((entity, field.Name));
        Equal(me.Fields.GetInt("hand"), 3);
        client.Tap("speak");
        client.Until(() => events.Count == 2 && changed.Contains((wall, "damage")) &&
            client.World.Fields.GetInt("score", 1) == 1, "a speech");
        Equal((events[0].Name, events[0].Entity, events[0].Other, events[0].Amount, events[0].Text),
            ("cheer", me, wall, 2.5, "<b>Hurrah"));
        Equal((events[0].Vector, events[1].Name), (new Vec3(1, 2, -3), "hint"));
        Equal((me.Fields.GetInt("hand"), me.Fields.GetBool("ready"), wall.Fields.GetNumber("damage")), (4, true, 0.25));
        Equal((me.Fields.GetVector("home"), client.World.Fields.GetEntity("<i>leader")), (new Vec3(1, 0.1, 3), me));
        Equal(me.Fields.GetChoice("team"), me.Id % 2 == 0 ? "<b>red" : "blue");
        Expect(changed.Contains((null, "score")) && changed.Contains((me, "hand")), "word of each change");

        client.Controls.SetButton("crouch", true);
        client.Until(() => me.Height == 0.6, "a crouch");
        Expect(Throws<ArgumentException>(() => me.Fields.GetInt("hnad")).Message.Contains("hand"), "the fields' names");
        Expect(Throws<ArgumentException>(() => client.Tap("shout")).Message.Contains("speak"), "the buttons' names");
        Throws<ArgumentException>(() => me.Fields.GetBool("hand"));
        Throws<ArgumentException>(() => me.Fields.GetNumber("tank"));
        Throws<ArgumentOutOfRangeException>(() => client.World.Fields.GetInt("score", 2));
        Throws<ArgumentOutOfRangeException>(() => client.Controls.Forward = double.NaN);
    }

    public static void WorldChanges(string address, string token)
    {
        using var referee = new Referee(address, token);
        using OrreryClient client = Join(address);
        var heard = new List<string>();
        client.World.Spawned += entity => heard.Add($"+{entity.Name}");
        client.World.Despawned += entity => heard.Add($"-{entity.Name}");
        client.World.Redefined += entity => heard.Add($"~{entity.Name}{entity.Color}");
        client.World.DataChanged += entity => heard.Add($"{entity?.Name}={entity?.Data ?? client.World.Data}");
        client.MessageReceived += data => heard.Add($"{data["text"].Text}");
        client.PrivateChanged += secret => heard.Add($"{secret["data"]}");
        client.Refused += refusal => heard.Add(refusal.Code);
        void After(string command, string wanted)
        {
            if (command != "")
                referee.Command(command);
            client.Until(() => heard.Contains(wanted), wanted);
            Equal(string.Join(" ", heard.Where(word => word != "~wall")), wanted);
            heard.Clear();
        }
        Entity wall = client.World.Find("wall")!;
        After("'command':'spawn','entity':{'kind':'body','name':'böx','shape':{'sphere':1},'position':[9,62,9]}",
            "+böx");
        After("'command':'set_data','entity':'wall','data':[1]", "wall=[1]");
        After("'command':'set_looks','entity':'wall','color':'#123456'", "~wall#123456");
        referee.Command("'command':'teleport','entity':'wall','position':[0,70,5]");
        client.Until(() => wall.Position == new Vec3(0, 70, 5), "the wall to move");
        Expect(MeshData.Of(wall)!.Indices.Length == 36 && wall.Data[0].Number() == 1,
            "the wall to keep its shape and data");
        After("'command':'set_data','data':{'round':2}", "={\"round\":2}");
        After("'command':'message','data':{'text':'\\u00e9\\n'}", "é\n");
        After($"'command':'set_private','entity':{client.Player!.Id},'data':7", "7");
        After("'command':'despawn','entity':'böx'", "-böx");
        client.Rename("a\"da");
        After("", "~a\"da");
        After("'command':'spawn','entity':{'kind':'body','name':'late','shape':{'sphere':1},'position':[9,62,9]}",
            "+late");
        Entity late = client.World.Find("late")!;
        client.Rename("late");
        After("", "~late");
        Equal(client.World.Find("late"), late);
        client.Rename("\n");
        After("", "bad_field");
        client.SendMessage(Json.Parse("{\n\"ready\": true}"));
        Expect(referee.Next("message")["data"]["ready"].IsTrue, "the message");

        referee.Command($"'command':'knock_down','entity':{client.Player.Id},'hold':true");
        client.Until(() => client.Player.BoneCount == 11, "a ragdoll");
        Near(client.Player.GetBone(0).Position, client.Player.Position, 0.01);
        Expect(MeshData.OfBone(client.Player, 10).Indices.Length > 0, "a bone's mesh");
        referee.Command($"'command':'kick','entity':{client.Player.Id}");
        client.Until(() => client.Status == ClientStatus.Closed, "the end");
        Equal(client.Failure!.Code, "kicked");
    }

    public static void Watch(string address)
    {
        using OrreryClient ada = Join(address);
        using OrreryClient spectator =
            new OrreryClient(new ClientOptions { Address = address, Spectate = true }).Join();
        Entity seen = spectator.World.Find("ada")!;
        Equal((spectator.Player, spectator.Prediction, spectator.Eye), (null, Prediction.Off, null));
        spectator.Follow(seen);
        ada.Walk(1);
        spectator.Until(() => spectator.Eye is Eye eye && (eye.Position - ada.Eye!.Value.Position).Length < 0.01,
            "ada's view", ada);
        Near(seen.Position, ada.Player!.Position, 0.02);
        string? reason = null;
        spectator.Events.Left += player => reason = $"{player.Name} {player.Reason}";
        ada.Dispose();
        spectator.Until(() => reason is not null, "a goodbye");
        Equal((reason, spectator.World[seen.Id]), ("ada left", null));
    }
}
