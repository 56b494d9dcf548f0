using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Logging;

namespace Cryptonite;

/// <summary>Adds Cryptonite to a dependency injection container.</summary>
public static class CryptoniteRegistration
{
    /// <summary>Registers one <see cref="CryptoniteClient"/>, which is opened when it is first needed and logs through
    /// the container's logging. Dispose the container asynchronously, as a host does.</summary>
    /// <param name="services">The container.</param>
    /// <param name="configure">Fills in the options, and may take services such as a pin store from the
    /// container.</param>
    public static IServiceCollection AddCryptonite(
        this IServiceCollection services, Action<IServiceProvider, CryptoniteOptions> configure) =>
        services.AddSingleton(provider =>
        {
            var options = new CryptoniteOptions { LoggerFactory = provider.GetService<ILoggerFactory>() };
            configure(provider, options);

            // A container cannot await. This happens once, and makes no request to a served repository.
            return CryptoniteClient.OpenAsync(options).GetAwaiter().GetResult();
        });

    /// <inheritdoc cref="AddCryptonite(IServiceCollection, Action{IServiceProvider, CryptoniteOptions})"/>
    public static IServiceCollection AddCryptonite(
        this IServiceCollection services, Action<CryptoniteOptions> configure) =>
        services.AddCryptonite((_, options) => configure(options));
}
