#if UNITY_2021_2_OR_NEWER
using System.Numerics;

namespace Hitd
{
    /// <summary>Unity is left-handed and hitd right-handed, so X is mirrored. Both have Y up and face +Z.</summary>
    public static class UnityAxes
    {
        public static Vector3 ToHitd(this UnityEngine.Vector3 v) => new Vector3(-v.x, v.y, v.z);

        public static Quaternion ToHitd(this UnityEngine.Quaternion q) => new Quaternion(q.x, -q.y, -q.z, q.w);

        public static UnityEngine.Vector3 ToUnity(this Vector3 v) => new UnityEngine.Vector3(-v.X, v.Y, v.Z);

        public static UnityEngine.Quaternion ToUnity(this Quaternion q) =>
            new UnityEngine.Quaternion(q.X, -q.Y, -q.Z, q.W);
    }
}
#endif
