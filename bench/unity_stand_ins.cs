// As much of Unity and M2Mqtt as examples/AffectdFace.cs uses, and a player that runs it.
// The MQTT client has M2Mqtt's signatures and ways of failing, and speaks through libmosquitto.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Security.Cryptography.X509Certificates;
using System.Threading;
using System.Web.Script.Serialization;
using UnityEngine;

// Arguments: port, username, password and the mesh's shapes. Each line of input is a turn.
static class Player
{
    static void Main(string[] args)
    {
        var mesh = new SkinnedMeshRenderer { sharedMesh = new Mesh { shapes = args.Skip(3).ToArray() } };
        var face = new AffectdFace { port = int.Parse(args[0]), username = args[1], password = args[2], deviceId = "test", face = mesh };
        face.say = face.say ?? new UnityEngine.Events.UnityEvent<string>();
        face.say.AddListener(text => Print(new { say = text }));
        var typed = new ConcurrentQueue<string>();
        new Thread(() => { for (string line; (line = Console.ReadLine()) != null;) typed.Enqueue(line); }) { IsBackground = true }.Start();
        Send(face, "Start");
        for (var clock = System.Diagnostics.Stopwatch.StartNew(); ; Thread.Sleep(50))
        {
            Time.deltaTime = (float)clock.Elapsed.TotalSeconds - Time.time;
            Time.time += Time.deltaTime;
            if (typed.TryDequeue(out var words)) { face.StartTurn(); face.EndTurn(words); }
            Send(face, "Update");
            Print(new { weights = mesh.sharedMesh.shapes.Select((_, i) => mesh.GetBlendShapeWeight(i)) });
        }
    }

    static void Send(object to, string name) => to.GetType().GetMethod(name, BindingFlags.NonPublic | BindingFlags.Instance).Invoke(to, null);
    public static void Print(object what) => Console.WriteLine(JsonUtility.ToJson(what));
}

namespace UnityEngine
{
    public class MonoBehaviour { }
    public static class Time { public static float time, deltaTime; }
    public static class Debug { public static void LogWarning(object text) => Player.Print(new { warning = text }); }
    public static class Mathf
    {
        public static float MoveTowards(float now, float goal, float most) => Math.Abs(goal - now) <= most ? goal : now + Math.Sign(goal - now) * most;
    }
    public static class JsonUtility
    {
        public static T FromJson<T>(string json) => new JavaScriptSerializer().Deserialize<T>(json);
        public static string ToJson(object what) => new JavaScriptSerializer().Serialize(what);
    }
    public class Mesh
    {
        public string[] shapes;
        public int GetBlendShapeIndex(string name) => Array.IndexOf(shapes, name);
    }
    public class SkinnedMeshRenderer
    {
        public Mesh sharedMesh;
        readonly float[] weights = new float[52];
        public float GetBlendShapeWeight(int index) => weights[index];
        public void SetBlendShapeWeight(int index, float weight) => weights[index] = weight;
    }
}

namespace UnityEngine.Events
{
    public class UnityEvent<T>
    {
        Action<T> listeners;
        public void AddListener(Action<T> listener) => listeners += listener;
        public void Invoke(T value) => listeners?.Invoke(value);
    }
}

namespace uPLibrary.Networking.M2Mqtt.Messages
{
    public class MqttMsgPublishEventArgs : EventArgs { public string Topic; public byte[] Message; }
}

namespace uPLibrary.Networking.M2Mqtt
{
    public enum MqttSslProtocols { None }

    public class MqttClient
    {
        public delegate void MqttMsgPublishEventHandler(object sender, Messages.MqttMsgPublishEventArgs e);
        public event MqttMsgPublishEventHandler MqttMsgPublishReceived;
        public bool IsConnected { get; private set; }

        readonly string host;
        readonly int port;
        readonly List<Delegate> kept = new List<Delegate>(); // From the garbage collector.
        IntPtr handle;

        public MqttClient(string brokerHostName, int brokerPort, bool secure, X509Certificate caCert, X509Certificate clientCert, MqttSslProtocols sslProtocol)
        {
            host = brokerHostName;
            port = brokerPort;
        }

        // It throws if nobody listens, returns the broker's code if refused, and never reconnects.
        public byte Connect(string clientId, string username, string password)
        {
            int code = -1;
            OnConnect onConnect = (_, __, its) => code = its;
            OnMessage onMessage = Receive;
            kept.AddRange(new Delegate[] { onConnect, onMessage });
            mosquitto_lib_init();
            handle = mosquitto_new(clientId, true, IntPtr.Zero);
            mosquitto_threaded_set(handle, true);
            mosquitto_username_pw_set(handle, username, password);
            mosquitto_connect_callback_set(handle, onConnect);
            mosquitto_message_callback_set(handle, onMessage);
            if (mosquitto_connect(handle, host, port, 60) == 0)
                while (code < 0 && mosquitto_loop(handle, 20, 1) == 0) { }
            if (code < 0) throw new Exception("Exception connecting to the broker");
            if (IsConnected = code == 0)
                new Thread(() => { while (mosquitto_loop(handle, 20, 1) == 0) { } IsConnected = false; }) { IsBackground = true }.Start();
            return (byte)code;
        }

        public void Subscribe(string[] topics, byte[] qosLevels)
        {
            for (int i = 0; i < topics.Length; i++) mosquitto_subscribe(handle, IntPtr.Zero, topics[i], qosLevels[i]);
        }

        public void Publish(string topic, byte[] message, byte qosLevel, bool retain) => mosquitto_publish(handle, IntPtr.Zero, topic, message.Length, message, qosLevel, retain);
        public void Disconnect() => mosquitto_disconnect(handle);

        void Receive(IntPtr _, IntPtr __, ref Received received)
        {
            var payload = new byte[received.length];
            if (payload.Length > 0) Marshal.Copy(received.payload, payload, 0, payload.Length);
            MqttMsgPublishReceived(this, new Messages.MqttMsgPublishEventArgs { Topic = Marshal.PtrToStringAnsi(received.topic), Message = payload });
        }

#pragma warning disable 649 // libmosquitto fills it.
        struct Received { public int id; public IntPtr topic, payload; public int length; }
        delegate void OnConnect(IntPtr handle, IntPtr data, int code);
        delegate void OnMessage(IntPtr handle, IntPtr data, ref Received received);
        const string Library = "libmosquitto.so.1";
        [DllImport(Library)] static extern int mosquitto_lib_init();
        [DllImport(Library)] static extern IntPtr mosquitto_new(string id, bool clean, IntPtr data);
        [DllImport(Library)] static extern int mosquitto_threaded_set(IntPtr handle, bool threaded);
        [DllImport(Library)] static extern int mosquitto_username_pw_set(IntPtr handle, string username, string password);
        [DllImport(Library)] static extern void mosquitto_connect_callback_set(IntPtr handle, OnConnect callback);
        [DllImport(Library)] static extern void mosquitto_message_callback_set(IntPtr handle, OnMessage callback);
        [DllImport(Library)] static extern int mosquitto_connect(IntPtr handle, string host, int port, int keepalive);
        [DllImport(Library)] static extern int mosquitto_loop(IntPtr handle, int timeout, int packets);
        [DllImport(Library)] static extern int mosquitto_subscribe(IntPtr handle, IntPtr id, string topic, int qos);
        [DllImport(Library)] static extern int mosquitto_publish(IntPtr handle, IntPtr id, string topic, int length, byte[] payload, int qos, bool retain);
        [DllImport(Library)] static extern int mosquitto_disconnect(IntPtr handle);
    }
}
