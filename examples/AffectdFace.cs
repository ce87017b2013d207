// Drives a mesh that has the 52 ARKit blendshapes from affectd. Needs the M2Mqtt library, which
// M2MqttUnity includes. Call StartTurn when the person starts speaking, and EndTurn with their words.
using System;
using System.Collections.Concurrent;
using System.Text;
using System.Threading;
using UnityEngine;
using UnityEngine.Events;
using uPLibrary.Networking.M2Mqtt;
using uPLibrary.Networking.M2Mqtt.Messages;

public class AffectdFace : MonoBehaviour
{
    public string host = "127.0.0.1", deviceId = "demo", username = "", password = "";
    public int port = 1883;
    public SkinnedMeshRenderer face;
    public UnityEvent<string> say = new UnityEvent<string>();

    // JsonUtility fills the fields that it finds and ignores the rest.
    [Serializable] public class Info { public string[] blendshapes; }
    [Serializable] public class Expression { public float[] blendshapes; public float transition_s, valid_for_s; }
    [Serializable] public class Response { public string id, text, ssml; }
    [Serializable] public class Turn { public string text; }

    readonly ConcurrentQueue<MqttMsgPublishEventArgs> inbox = new ConcurrentQueue<MqttMsgPublishEventArgs>();
    readonly ManualResetEvent destroyed = new ManualResetEvent(false);
    volatile MqttClient client;
    int[] shapeIndices = new int[0];
    Expression target = new Expression { transition_s = 0.5f };
    float expiresAt;

    string Prefix => "affectd/v1/" + deviceId + "/";
    bool IsConnected => client != null && client.IsConnected;

    void Start() => new Thread(StayConnected) { IsBackground = true }.Start(); // Connecting would hold up frames.

    // M2Mqtt does not connect again by itself, and the daemon takes its broker along when it restarts.
    void StayConnected()
    {
        do
        {
            try { if (!IsConnected) Connect(); }
            catch (Exception error) { Debug.LogWarning($"No affectd at {host}:{port}: {error.Message}"); }
        } while (!destroyed.WaitOne(1000));
        if (IsConnected) client.Disconnect();
    }

    void Connect()
    {
        client = new MqttClient(host, port, false, null, null, MqttSslProtocols.None);
        client.MqttMsgPublishReceived += (_, message) => inbox.Enqueue(message); // Not on Unity's thread.
        byte refusal = client.Connect(Guid.NewGuid().ToString(), username == "" ? null : username, password == "" ? null : password);
        if (refusal != 0) throw new Exception("The broker refused us. Check the username and password.");
        client.Subscribe(new[] { Prefix + "info", Prefix + "expression", Prefix + "response" }, new byte[] { 1, 0, 1 });
    }

    void Update()
    {
        while (inbox.TryDequeue(out var message))
            Handle(message.Topic.Substring(Prefix.Length), Encoding.UTF8.GetString(message.Message));

        for (int i = 0; i < shapeIndices.Length; i++)
        {
            if (shapeIndices[i] < 0) continue;
            float goal = Time.time < expiresAt ? 100 * target.blendshapes[i] : 0; // Relax if affectd goes quiet.
            float step = 100 * Time.deltaTime / target.transition_s;
            face.SetBlendShapeWeight(shapeIndices[i], Mathf.MoveTowards(face.GetBlendShapeWeight(shapeIndices[i]), goal, step));
        }
    }

    void Handle(string topic, string json)
    {
        if (topic == "info")
            shapeIndices = Array.ConvertAll(JsonUtility.FromJson<Info>(json).blendshapes, face.sharedMesh.GetBlendShapeIndex);
        else if (topic == "response")
            say.Invoke(JsonUtility.FromJson<Response>(json).text);
        else
        {
            target = JsonUtility.FromJson<Expression>(json);
            expiresAt = Time.time + target.valid_for_s;
        }
    }

    public void StartTurn() => Request("turn_start", "{}");
    public void EndTurn() => Request("turn_end", "{}");
    public void EndTurn(string words) => Request("turn_end", JsonUtility.ToJson(new Turn { text = words }));

    void Request(string verb, string json)
    {
        if (IsConnected) client.Publish(Prefix + "request/" + verb, Encoding.UTF8.GetBytes(json), 1, false);
        else Debug.LogWarning($"affectd is away, so {verb} was not sent.");
    }

    void OnDestroy() => destroyed.Set();
}
