using System.Collections.Generic;
using UnityEngine;

namespace Orrery.Samples
{
    /// <summary>
    /// Put it on the camera of an empty scene, and give it a material. It uses the Input Manager's default axes.
    /// </summary>
    public sealed class OrreryWalk : MonoBehaviour
    {
        [SerializeField] private string address = "127.0.0.1:7777";
        [SerializeField] private string playerName = "ada";
        [SerializeField] private Material material = null!;

        private readonly Dictionary<object, GameObject> models = new();
        private OrreryClient client = null!;
        private Ground ground = null!;

        private async void Start()
        {
            client = new OrreryClient(new ClientOptions { Address = address, Name = playerName, Axes = Axes.Unity });
            ground = new Ground(client.World);
            client.World.Spawned += Show;
            client.World.Redefined += Show;
            client.World.Despawned += Hide;
            client.PredictionChanged += state => Debug.Log($"Prediction: {state}");
            client.TransportChanged += transport => Debug.Log($"Transport: {transport}");
            ground.PatchAdded += patch => models[patch] = Model(patch.Mesh, patch.PlanetDefinition["color"].Text);
            ground.PatchRemoved += Hide;
            await client.ConnectAsync();
        }

        private void Update()
        {
            Controls controls = client.Controls;
            (controls.Right, controls.Forward) = (Input.GetAxisRaw("Horizontal"), Input.GetAxisRaw("Vertical"));
            controls.Jump = controls.Handbrake = Input.GetKey(KeyCode.Space);
            controls.Interact = Input.GetKey(KeyCode.E);
            controls.Turn(0.03 * Input.GetAxisRaw("Mouse X"), 0.03 * Input.GetAxisRaw("Mouse Y"));
            client.Update();
            if (client.Eye is not Eye eye)
                return;
            transform.SetPositionAndRotation(Near(eye.Position),
                Quaternion.LookRotation(eye.Forward.ToUnity(), eye.Up.ToUnity()));
            ground.Update(eye.Position);
            foreach (KeyValuePair<object, GameObject> model in models)
                Place(model.Key, model.Value);
        }

        private void OnDestroy()
        {
            client?.Dispose();
            ground?.Dispose();
        }

        private void Place(object subject, GameObject model)
        {
            if (subject is Patch patch)
                model.transform.SetPositionAndRotation(Near(patch.Position), Quaternion.identity);
            if (subject is not Entity entity)
                return;
            model.SetActive(entity.IsVisible && entity.Mode != PlayerMode.Driving);
            model.transform.SetPositionAndRotation(Near(entity.Position), entity.Rotation.ToUnity());
        }

        private Vector3 Near(Vec3 position) => (position - client.Origin).ToUnity();

        private void Show(Entity entity)
        {
            Hide(entity);
            if (entity.Kind != EntityKind.Zone && MeshData.Of(entity) is MeshData mesh)
                models[entity] = Model(mesh, entity.Color);
        }

        private void Hide(object subject)
        {
            if (!models.Remove(subject, out GameObject? model))
                return;
            Destroy(model.GetComponent<MeshFilter>().sharedMesh);
            Destroy(model.GetComponent<MeshRenderer>().sharedMaterial);
            Destroy(model);
        }

        private GameObject Model(MeshData mesh, string? color)
        {
            var model = new GameObject("Orrery");
            model.AddComponent<MeshFilter>().sharedMesh = mesh.ToUnity();
            model.AddComponent<MeshRenderer>().sharedMaterial =
                new Material(material)
                {
                    color =
                    ColorUtility.TryParseHtmlString(color ?? "", out Color parsed) ? parsed : Color.gray
                };
            return model;
        }
    }
}
