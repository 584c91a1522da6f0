using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using System.Threading.Tasks;

namespace Hitd
{
    // Drawing, and the common calls. In each, `more` holds any further fields.
    public sealed partial class Client
    {
        Snapshots snapshots;
        long seq;
        long? epoch;

        /// <summary>The moment of the latest Draw, which later shots are judged against.</summary>
        public Moment? Drawn => snapshots?.Drawn;

        /// <summary>Where to draw every entity now, your own among them. The poses last until the next Draw.</summary>
        public ArraySegment<Pose> Draw() => snapshots?.Draw(now()) ?? ArraySegment<Pose>.Empty;

        public Task<Joined> JoinAsync(string world = null, Map more = null) =>
            CallAsync("world.join", Map.Copy(more).With("world", world), result => new Joined(result));

        /// <summary>The nearest hit, or null. A player's origin may be null, for its eye.</summary>
        public Task<Hit> RaycastAsync(Vector3? origin, Vector3 direction, Map more = null) =>
            CallAsync("raycast", Map.Copy(more).With("origin", origin).With("direction", direction),
                result => Hit.AllOf(result).FirstOrDefault());

        public Task<bool> LineOfSightAsync(Vector3? from, Vector3 to, Map more = null) =>
            CallAsync("line_of_sight", Map.Copy(more).With("from", from).With("to", to),
                result => result.GetBool("visible") == true);

        /// <summary>A host's. An entity whose rotation is all zero keeps the one that it has.</summary>
        public void MoveEntities(IEnumerable<Pose> poses, Map more = null) =>
            Notify("entity.move", Map.Copy(more).With("poses", poses.Select(AsRow)));

        /// <summary>A player's: where its feet are.</summary>
        public void Move(Vector3 position, Quaternion? rotation = null, Map more = null) =>
            Notify("move", Map.Copy(more).With("position", position).With("rotation", rotation));

        /// <summary>A player's, with its feet at `position`.</summary>
        public Task<Shot> FireAsync(string weapon, Vector3 position, Vector3 direction, Map more = null) =>
            FireAsync(weapon, position, Map.Copy(more).With("direction", direction));

        /// <summary>The same for a locked weapon.</summary>
        public Task<Shot> FireAsync(string weapon, Vector3 position, int target, Map more = null) =>
            FireAsync(weapon, position, Map.Copy(more).With("target", target));

        Task<Shot> FireAsync(string weapon, Vector3 position, Map aim) =>
            CallAsync("fire", aim.With("weapon", weapon).With("position", position), result => new Shot(result));

        static object[] AsRow(Pose pose)
        {
            Vector3 p = pose.Position;
            Quaternion q = pose.Rotation;
            return q == default(Quaternion)
                ? new object[] { pose.Id, p.X, p.Y, p.Z }
                : new object[] { pose.Id, p.X, p.Y, p.Z, q.X, q.Y, q.Z, q.W };
        }

        // Fills in `at`, `epoch` and `seq`, unless the caller gave them.
        Map Complete(string method, Map given)
        {
            if (method != "move" && method != "fire") return given ?? new Map();
            Map fields = Map.Copy(given);
            if (method == "fire" && Drawn != null) fields.TryAdd("at", Drawn);
            if (method == "fire" && fields.Get("position") == null) return fields;
            if (epoch != null) fields.TryAdd("epoch", epoch);
            fields.TryAdd("seq", seq + 1);
            seq = Math.Max(seq, (long)(fields.GetDouble("seq") ?? 0));
            return fields;
        }
    }
}
