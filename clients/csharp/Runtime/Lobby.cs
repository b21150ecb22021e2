using System;
using System.Net.Http;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Orrery
{
    /// <summary>
    /// Finds and opens rooms, with the options' address, token and scenario. Each call gives a name for
    /// <see cref="ClientOptions.Room"/>, or throws an <see cref="OrreryException"/>.
    /// </summary>
    public static class Lobby
    {
        private const int MaxAnswerBytes = 1 << 20;

        /// <summary>Holds seats for a few seconds in a room that has them, or else in a new one.</summary>
        public static Task<string> FindRoomAsync(
            ClientOptions options, string? queue = null, int? maxPlayers = null, int? seats = null,
            CancellationToken cancel = default) =>
            PostAsync(options, "find",
                new JsonBuilder().Add("queue", queue).Add("max_players", maxPlayers).Add("seats", seats), cancel);

        /// <summary>Opens a room whose name nobody can guess.</summary>
        public static Task<string> CreateRoomAsync(ClientOptions options, int? maxPlayers = null,
            CancellationToken cancel = default) =>
            PostAsync(options, "create", new JsonBuilder().Add("max_players", maxPlayers), cancel);

        private static async Task<string> PostAsync(ClientOptions options, string route, JsonBuilder body,
            CancellationToken cancel)
        {
            var server = new Endpoint(options.Address);
            using var handler = new HttpClientHandler { UseProxy = false, AllowAutoRedirect = false };
            if (options.ValidateCertificate is not null)
                handler.ServerCertificateCustomValidationCallback = options.ValidateCertificate.Invoke;
            using var http =
                new HttpClient(handler) { MaxResponseContentBufferSize = MaxAnswerBytes, Timeout = options.Timeout };
            if (options.Token is not null)
                http.DefaultRequestHeaders.Add("Authorization", $"Bearer {options.Token}");
            using var content =
                new StringContent(body.Add("scenario", options.Scenario).ToString(), Encoding.UTF8, "application/json");
            try
            {
                var url = new Uri($"{(server.IsSecure ? "https" : "http")}://{server}/lobby/{route}");
                using HttpResponseMessage response = await http.PostAsync(url, content, cancel).ConfigureAwait(false);
                return NameOf(response, await response.Content.ReadAsStringAsync().ConfigureAwait(false));
            }
            catch (Exception error) when (error is HttpRequestException ||
                (error is OperationCanceledException && !cancel.IsCancellationRequested))
            {
                throw new OrreryException("disconnected", $"{server}: {error.Message}", error);
            }
        }

        private static string NameOf(HttpResponseMessage response, string text)
        {
            Json answer = default;
            try
            {
                answer = Json.Parse(text);
            }
            catch (FormatException)
            {
                // A proxy's page, say. The status tells more.
            }
            return answer["name"].Text ?? throw new OrreryException(
                answer["code"].Text ?? "bad_message",
                answer["message"].Text ?? $"HTTP {(int)response.StatusCode} {response.ReasonPhrase}");
        }
    }
}
